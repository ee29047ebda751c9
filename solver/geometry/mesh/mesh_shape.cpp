#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <tuple>

#include "io/geometry/mesh_file.hpp"
#include "io/geometry/placement.hpp"
#include "solver/geometry/mesh/mesh_feet.hpp"
#include "solver/geometry/mesh/mesh_interior.hpp"
#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

/// The triangle's normal on the side that a link along `velocity` comes from, or leaves on.
std::array<float, 3> facet_normal(const TickTriangle& t, const codegen::Velocity& velocity,
                                  int dimensions, bool leaving) {
  const std::array<__int128, 3> exact = exact_normal(t);
  io::Vector3 normal{};
  double heading = 0;
  for (int i = 0; i < dimensions; ++i) {
    normal[i] = static_cast<double>(exact[i]);
    heading += normal[i] * velocity[i];
  }
  if ((heading > 0) != leaving) {
    for (double& component : normal) component = -component;
  }
  return unit_normal(normal);
}

struct Piercing {
  std::int64_t start;
  double fraction;
  std::size_t triangle;
};

/// Of one link's piercings, those that are walls to a fluid inside the mesh: not the surface of one
/// part within another, nor a face that two parts share.
std::vector<Piercing> outer_piercings(const GridMesh& placed, Enclosure enclosure,
                                      const codegen::Velocity& velocity,
                                      std::span<const Piercing> piercings) {
  constexpr double shared_face = 1e-3;
  std::vector<Piercing> outer;
  for (const Piercing& piercing : piercings) {
    const std::uint32_t shell = placed.shell_of[piercing.triangle];
    if (shell == GridMesh::sheets) {
      outer.push_back(piercing);
      continue;
    }
    const bool was_inside = enclosure.is_inside();
    enclosure.cross(placed.transit(piercing.triangle, velocity));
    if (enclosure.is_inside() == was_inside) continue;
    const std::uint32_t left = outer.empty() ? shell : placed.shell_of[outer.back().triangle];
    if (!was_inside && left != shell && left != GridMesh::sheets &&
        piercing.fraction - outer.back().fraction < shared_face) {
      outer.pop_back();
    } else {
      outer.push_back(piercing);
    }
  }
  return outer;
}

/// `interior` is given if the fluid is inside the mesh.
std::vector<LinkCut> cut_links(const GridMesh& placed, const MeshInterior* interior,
                               const Imprint& imprint, const codegen::Velocity& velocity,
                               int dimensions) {
  const bool backwards = velocity < codegen::Velocity{};
  const LineCaster caster(backwards ? comm::reversed(velocity) : velocity, imprint.region);
  const comm::Box starts = imprint.starts(velocity);
  std::vector<Piercing> piercings;
  for (std::size_t triangle = 0; triangle < placed.mesh.triangles.size(); ++triangle) {
    caster.cast(placed.corners(triangle), [&](comm::Index3 place, double fraction) {
      if (backwards) ++place[2];
      const comm::Index3 cell = caster.unsheared(place);
      if (!starts.contains(cell)) return;
      piercings.push_back(
          {imprint.region.index_of(cell), backwards ? 1 - fraction : fraction, triangle});
    });
  }
  std::ranges::sort(piercings, [](const Piercing& a, const Piercing& b) {
    return std::tie(a.start, a.fraction, a.triangle) < std::tie(b.start, b.fraction, b.triangle);
  });

  std::vector<LinkCut> cuts;
  const auto hit_of = [&](const Piercing& piercing, bool leaving) {
    return SurfaceHit{piercing.fraction, facet_normal(placed.corners(piercing.triangle), velocity,
                                                      dimensions, leaving)};
  };
  for (std::size_t first = 0, last = 0; first < piercings.size(); first = ++last) {
    const std::int64_t start = piercings[first].start;
    while (last + 1 < piercings.size() && piercings[last + 1].start == start) ++last;
    std::span<const Piercing> met(&piercings[first], last + 1 - first);
    std::vector<Piercing> outer;
    if (interior != nullptr) {
      outer = outer_piercings(placed, interior->at(imprint.region.cell_at(start)), velocity, met);
      if (outer.empty()) continue;
      met = outer;
    }
    const LinkCut cut{start, hit_of(met.front(), false), hit_of(met.back(), true)};
    // Where two open sheets cross, a link through the joint passes from one corner to another.
    // Where a surface crosses itself, it may enter twice.
    const auto turn_at = [&](const Piercing& at) {
      return placed.transit(at.triangle, velocity).turn;
    };
    const std::uint32_t shell = placed.shell_of[met.front().triangle];
    const bool in_and_out = met.size() == 2 && placed.shells[shell].is_closed &&
                            shell == placed.shell_of[met.back().triangle] &&
                            turn_at(met.front()) == -turn_at(met.back());
    if (!in_and_out || !cut.only_touches()) cuts.push_back(cut);
  }
  return cuts;
}

std::string open_mesh_warning(const io::MeshFile& file, const GridMesh& placed) {
  const bool has_sheets = !placed.shells[GridMesh::sheets].triangles.empty();
  const bool has_holes = std::any_of(placed.shells.begin() + 1, placed.shells.end(),
                                     [](const Shell& shell) { return !shell.is_closed; });
  std::string outcome;
  if (has_holes) outcome += " What its surface mostly encloses is filled.";
  if (has_sheets) {
    outcome += " Its open sheets enclose nothing: they are walls of no thickness.";
  }
  return fmt::format("{} has {} open edges.{} Check the picture from --dry-run, or close the mesh",
                     file.file.filename().string(), placed.mesh.open_edges, outcome);
}

}  // namespace

io::Mesh welded_mesh(const io::MeshFile& file) {
  std::vector<io::StlTriangle> triangles = io::read_mesh(file.file);
  triangles.insert(triangles.end(), file.lids.begin(), file.lids.end());
  return io::weld(triangles);
}

Shape make_shape(const io::MeshFile& file, const io::Body& body, const io::Domain& domain) {
  const auto placed = std::make_shared<GridMesh>();
  placed->mesh = welded_mesh(file);
  const std::vector<io::Vector3> points = io::placed_vertices(placed->mesh.vertices, file);

  Shape shape{.low = points[0], .high = points[0]};
  for (int axis = 0; axis < 3; ++axis) {
    for (const io::Vector3& point : points) {
      shape.low[axis] = std::min(shape.low[axis], point[axis]);
      shape.high[axis] = std::max(shape.high[axis], point[axis]);
    }
    if (axis < domain.dimensions) shape.centre[axis] = (shape.low[axis] + shape.high[axis]) / 2;
  }

  // The cut of a 2D case lies just above z = 0, which would miss a part that ends there.
  const bool mirror = domain.dimensions == 2 && shape.high[2] <= 0;
  for (const io::Vector3& point : points) {
    io::Vector3 position = in_cells(point, domain);
    if (mirror) position[2] = -position[2];
    comm::Index3& ticks = placed->ticks.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      if (!(std::abs(position[axis]) < farthest_vertex)) return shape;
      ticks[axis] = std::llround(position[axis] * ticks_per_cell);
    }
  }
  find_shells(*placed, domain, body.invert);
  find_cavities(*placed);
  if (placed->mesh.open_edges > 0) shape.warnings.push_back(open_mesh_warning(file, *placed));

  const bool is_duct = body.invert && placed->has_inner_faces();
  shape.press = [placed, is_duct](Imprint& imprint, const codegen::Lattice& lattice) {
    const MeshInterior interior(*placed, imprint.region);
    interior.fill(imprint);
    parallel_for(std::ssize(imprint.cuts), [&](std::int64_t pair) {
      imprint.cuts[pair] = cut_links(*placed, is_duct ? &interior : nullptr, imprint,
                                     lattice.velocities[2 * pair + 1], lattice.dimensions);
    });
  };
  shape.find_feet = [placed, dimensions = domain.dimensions](std::span<const io::Vector3> near,
                                                             const OfferFoot& offer) {
    offer_mesh_feet(*placed, dimensions, near, offer);
  };
  return shape;
}

}  // namespace lbm::solver
