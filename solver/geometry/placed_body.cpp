#include "solver/geometry/placed_body.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"

namespace lbm::solver {
namespace {

/// BodyLink::image must hold a shift, and each image costs a pass over the shape.
constexpr int farthest_image = 127;
constexpr int most_images = 4096;

std::string corner_text(const io::Vector3& point, int dimensions) {
  return dimensions == 2 ? fmt::format("[{:g}, {:g}]", point[0], point[1])
                         : fmt::format("[{:g}, {:g}, {:g}]", point[0], point[1], point[2]);
}

std::string misfit_complaint(const io::Case& setup, const io::Body& body, const std::string& key,
                             const PlacedBody& placed, const std::string& cause) {
  const io::Domain domain = setup.domain.at_level(setup.finest_level());
  const bool is_mesh = std::holds_alternative<io::MeshFile>(body.shape);
  const int axes = is_mesh ? 3 : domain.dimensions;
  io::Vector3 domain_high;
  for (int axis = 0; axis < 3; ++axis) domain_high[axis] = domain.origin[axis] + domain.size[axis];
  std::string remedy = "Check the body's position, size and units";
  if (is_mesh && std::get<io::MeshFile>(body.shape).rotate_about != io::Vector3{}) {
    remedy = "Check scale, translate and rotate_about, which is a point of the mesh after scaling";
  } else if (is_mesh) {
    remedy = "Check scale and translate: a mesh drawn in millimetres needs scale: 0.001 for metres";
    if (domain.dimensions == 2) remedy += ", and a 2D case cuts it at z = 0";
  } else if (std::holds_alternative<io::VoxelFile>(body.shape)) {
    remedy = "Check origin and spacing, and that solid names values that the image holds";
  }
  return fmt::format(
      "{}: the body {}. Its bounding box is {} to {}; the domain's is {} to {}, with cells of "
      "size {:g}. {}",
      setup.place_of(key), cause, corner_text(placed.shape.low, axes),
      corner_text(placed.shape.high, axes), corner_text(domain.origin, domain.dimensions),
      corner_text(domain_high, domain.dimensions), domain.spacing, remedy);
}

std::int64_t whole_cells(double position) {
  return static_cast<std::int64_t>(std::clamp(std::floor(position), -1e15, 1e15));
}

/// A turbulent layer is about a fiftieth of its length thick, and must reach the model's sample.
std::optional<std::string> short_body_warning(const io::Case& setup, const io::Body& body,
                                              const Shape& shape) {
  constexpr double fewest_cells = 200;
  if (!body.boundary.has_wall_model || body.invert) return std::nullopt;
  if (std::ranges::none_of(io::boundaries_of(setup), &io::Boundary::is_open)) return std::nullopt;
  const io::Domain finest = setup.domain.at_level(setup.finest_level());
  double cells = 0;
  int bounded_axes = 0;
  for (int axis = 0; axis < finest.dimensions; ++axis) {
    const double length = shape.high[axis] - shape.low[axis];
    if (shape.endless[axis] || length >= finest.size[axis]) continue;
    cells = std::max(cells, length / finest.spacing);
    ++bounded_axes;
  }
  if (bounded_axes < 2 || cells >= fewest_cells) return std::nullopt;
  return fmt::format(
      "{}: the body is {:.0f} cells long, and the wall model needs {} to hold its boundary layer. "
      "Its forces, torque and heat transfer may be far off, and may change with its place on the "
      "grid. Refine round it.",
      setup.place_of("bodies." + body.name), cells, fewest_cells);
}

}  // namespace

PlacedBody place_shape(const io::Case& setup, const io::Body& body, const std::string& key,
                       const io::Domain& grid) {
  const std::string place = setup.place_of(key) + ": ";
  PlacedBody placed{0, body.invert, body.staircase};
  // Finer voxels with interpolated walls may leave a real gap between two solid cells.
  const auto* voxels = std::get_if<io::VoxelFile>(&body.shape);
  placed.is_voxels = voxels != nullptr && (body.staircase || std::ranges::min(voxels->spacing) >
                                                                 grid.spacing * (1 - 1e-9));
  try {
    placed.shape =
        std::visit([&](const auto& given) { return make_shape(given, body, grid); }, body.shape);
  } catch (const InputError& error) {
    throw InputError(place + error.what());
  }
  for (const std::string& text : placed.shape.warnings) placed.warnings.push_back(place + text);
  const auto refuse = [&](const std::string& cause) {
    throw InputError(misfit_complaint(setup, body, key, placed, cause));
  };

  const io::Vector3 low = in_cells(placed.shape.low, grid);
  const io::Vector3 high = in_cells(placed.shape.high, grid);
  double longest = 0;
  placed.images.high = {1, 1, 1};
  for (int axis = 0; axis < 3; ++axis) {
    const auto cells = static_cast<double>(grid.cells[axis]);
    const double face = axis < grid.dimensions ? 0.5 : 0;
    const bool endless = placed.shape.endless[axis];
    placed.reach.low[axis] = endless ? -1 : whole_cells(low[axis]) - 1;
    placed.reach.high[axis] = endless ? grid.cells[axis] + 1 : whole_cells(high[axis]) + 3;
    if (axis < grid.dimensions) longest = std::max(longest, high[axis] - low[axis]);
    if (endless) continue;
    if (grid.periodic[axis]) {
      placed.images.low[axis] = -whole_cells((high[axis] + 2) / cells);
      placed.images.high[axis] = whole_cells((cells + 1 - low[axis]) / cells) + 1;
      if (std::max(-placed.images.low[axis], placed.images.high[axis] - 1) > farthest_image) {
        refuse("reaches too many domain lengths along a periodic axis");
      }
    } else if (!(high[axis] >= -face && low[axis] <= cells - 1 + face)) {
      refuse("misses the domain");
    }
  }
  if (placed.images.volume() > most_images) refuse("wraps around the periodic axes too often");
  if (!placed.shape.press) refuse("is too large for cells this small");
  // Such a speck may lie on a diagonal link by chance.
  if (longest * grid.spacing < setup.domain.at_level(setup.finest_level()).spacing / 2) {
    refuse("is smaller than half a cell, so it covers no link");
  }
  return placed;
}

PlacedBody place_body(const io::Case& setup, int index, const io::Domain& grid) {
  const io::Body& body = setup.bodies[index];
  PlacedBody placed = place_shape(setup, body, "bodies." + body.name, grid);
  placed.conducts = body.conducts();
  placed.index = static_cast<std::uint16_t>(index);
  if (const auto warning = short_body_warning(setup, body, placed.shape))
    placed.warnings.push_back(*warning);
  return placed;
}

comm::Box PlacedBody::cells_near(const io::Domain& grid) const {
  comm::Box cells = reach;
  for (int axis = 0; axis < 3; ++axis) {
    if (images.low[axis] == 0 && images.high[axis] == 1) continue;
    cells.low[axis] = 0;
    cells.high[axis] = grid.cells[axis];
  }
  return comm::intersection(cells, {{}, grid.cells});
}

std::vector<PlacedBody> place_bodies(const io::Case& setup, const io::Domain& grid) {
  std::vector<PlacedBody> bodies;
  bodies.reserve(setup.bodies.size());
  for (int index = 0; index < std::ssize(setup.bodies); ++index) {
    bodies.push_back(place_body(setup, index, grid));
  }
  return bodies;
}

std::string no_link_complaint(const io::Case& setup, const PlacedBody& body) {
  const io::Body& given = setup.bodies[body.index];
  return misfit_complaint(setup, given, "bodies." + given.name, body,
                          "covers no link: its surface passes between no two cells of the domain");
}

}  // namespace lbm::solver
