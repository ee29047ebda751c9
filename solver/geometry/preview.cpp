#include "solver/geometry/preview.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "comm/failure.hpp"
#include "io/pictures/picture.hpp"
#include "solver/geometry/duct_ends.hpp"
#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {
namespace {

constexpr std::int64_t most_preview_cells = 1 << 24;
constexpr double most_preview_pixels = 1100;
constexpr std::array<const char*, 3> preview_axes{"x", "y", "z"};

enum Occupancy : std::uint8_t { open_fluid, in_solid, at_surface };

/// Searches the real grid piece by piece, and stops at the first link.
bool cuts_a_link(const PlacedBody& body, const io::Domain& domain,
                 const codegen::Lattice& lattice) {
  bool found = false;
  comm::for_each_piece(body.cells_near(domain), most_preview_cells, [&](const comm::Box& piece) {
    found = found || !trace_body(body, domain, lattice, piece).links.empty();
  });
  return found;
}

io::Domain preview_grid(io::Domain grid) {
  const double factor =
      std::max({1.0, static_cast<double>(std::ranges::max(grid.cells)) / most_preview_pixels,
                std::pow(static_cast<double>(comm::product(grid.cells)) / most_preview_cells,
                         1.0 / grid.dimensions)});
  grid.spacing *= factor;
  for (std::int64_t& cells : grid.cells) {
    cells = std::max<std::int64_t>(1, std::llround(static_cast<double>(cells) / factor));
  }
  return grid;
}

std::vector<Occupancy> occupancy_of(const std::vector<PlacedBody>& bodies, const io::Domain& grid) {
  const comm::Box all{{}, grid.cells};
  const comm::Box grown = all.grown(grid.dimensions);
  std::vector<std::int64_t> counts;
  const BlockBodies found =
      trace_bodies(bodies, grid, codegen::scalar_lattice(grid.dimensions), all, counts);
  std::vector<Occupancy> cells;
  cells.reserve(all.volume());
  comm::for_each_cell(all, [&](const comm::Index3& cell) {
    cells.push_back(found.solid[grown.index_of(cell)] != 0 ? in_solid : open_fluid);
  });
  for (const BodyLink& link : found.links) cells[link.cell] = at_surface;
  return cells;
}

/// One layer of cells normal to an axis, or with no layer the bodies' depth along that axis.
io::Canvas draw_view(const std::vector<Occupancy>& cells, const io::Domain& grid, int normal,
                     std::optional<std::int64_t> layer, const std::vector<LabelledEnd>& ends) {
  const auto picture_axis = [&](int axis) {
    return io::PictureAxis{preview_axes[axis], grid.origin[axis],
                           grid.origin[axis] + grid.size[axis], static_cast<int>(grid.cells[axis])};
  };
  const int across = normal == 0 ? 1 : 0;
  const int up = normal == 2 ? 1 : 2;
  io::Picture picture{fmt::format("Depth of the bodies along {}", preview_axes[normal]),
                      picture_axis(across), picture_axis(up)};
  picture.values.resize(grid.cells[across] * grid.cells[up]);
  const comm::Box all{{}, grid.cells};
  comm::Box seen = all;
  if (layer) {
    seen.low[normal] = *layer;
    seen.high[normal] = *layer + 1;
    picture.title = fmt::format("Cut at {} = {:.4g}. Grey: solid. Red: fluid next to a surface",
                                preview_axes[normal], grid.centre_of(seen.low)[normal]);
    picture.range = {-1, 1};
    picture.centred = true;
  }
  comm::for_each_cell(seen, [&](const comm::Index3& cell) {
    const Occupancy here = cells[all.index_of(cell)];
    if (here == open_fluid) return;
    double& value = picture.values[cell[up] * grid.cells[across] + cell[across]];
    if (layer) {
      value = here == in_solid ? std::numeric_limits<double>::quiet_NaN() : 1;
    } else {
      value += here == in_solid ? grid.spacing : grid.spacing / 4;
    }
  });
  const auto seen_at = [&](const io::Vector3& point) {
    return std::array{point[across], point[up]};
  };
  for (const LabelledEnd& each : ends) {
    io::PictureMark mark{.label = each.label, .place = seen_at(each.end.centre)};
    for (const auto& [from, to] : each.end.outline)
      mark.lines.push_back({seen_at(from), seen_at(to)});
    if (!layer || grid.dimensions == 2) picture.marks.push_back(std::move(mark));
  }
  return io::draw_picture(picture);
}

}  // namespace

std::vector<LabelledEnd> labelled_ends(const io::Case& setup) {
  std::vector<LabelledEnd> ends;
  for (const io::Opening& opening : setup.openings)
    ends.push_back({opening.name, opening.body, *opening.end});
  for (std::size_t body = 0; body < setup.bodies.size(); ++body) {
    if (!setup.bodies[body].invert) continue;
    for (io::DuctEnd& end : find_ends(setup, body)) {
      const auto is_it = [&](const io::Opening& opening) {
        return opening.body == body &&
               distance_between(opening.end->centre, end.centre) < setup.domain.spacing / 2;
      };
      if (std::ranges::none_of(setup.openings, is_it))
        ends.push_back(
            {std::to_string(ends.size() + 1 - setup.openings.size()), body, std::move(end)});
    }
  }
  return ends;
}

std::filesystem::path write_geometry_preview(const io::Case& setup,
                                             const std::vector<LabelledEnd>& ends,
                                             const std::filesystem::path& file,
                                             std::vector<std::string>& warnings) {
  const io::Domain& domain = setup.domain;
  const codegen::Lattice& lattice = setup.fluid ? codegen::lattice_named(setup.method.lattice)
                                                : codegen::scalar_lattice(domain.dimensions);
  std::vector<PlacedBody> bodies = place_bodies(setup, domain);
  for (const PlacedBody& body : bodies) {
    if (!cuts_a_link(body, domain, lattice)) {
      throw InputError(no_link_complaint(setup, body));
    }
    warnings.insert(warnings.end(), body.warnings.begin(), body.warnings.end());
  }
  const io::Domain grid = preview_grid(domain);
  if (grid.spacing != domain.spacing) bodies = place_bodies(setup, grid);
  const std::vector<Occupancy> cells = occupancy_of(bodies, grid);

  std::vector<io::Canvas> views;
  for (int normal = 2; normal >= (grid.dimensions == 3 ? 0 : 2); --normal) {
    double layer = bodies.empty() ? -1 : in_cells(bodies[0].shape.centre, grid)[normal] + 0.5;
    const auto layers = static_cast<double>(grid.cells[normal]);
    if (!(layer >= 0 && layer < layers)) layer = layers / 2;
    views.push_back(draw_view(cells, grid, normal, static_cast<std::int64_t>(layer), ends));
    if (grid.dimensions == 3) views.push_back(draw_view(cells, grid, normal, std::nullopt, ends));
  }
  const std::string heading = grid.spacing == domain.spacing
                                  ? "The bodies, cell by cell"
                                  : fmt::format("The bodies, on cells {:.3g} times the run's size",
                                                grid.spacing / domain.spacing);
  io::arrange_views(heading, views).write_png(file);
  return file;
}

}  // namespace lbm::solver
