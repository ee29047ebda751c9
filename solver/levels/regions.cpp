#include "solver/levels/regions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"
#include "solver/geometry/body_cells.hpp"
#include "solver/levels/whole_parts.hpp"
#include "solver/moving/room.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {
namespace {

/// In a level's own cells. Its samples for the coarser level lie up to four deep, and those for the
/// finer one two.
constexpr int nesting_band = 6;

/// In cells of the coarser level: an interface that hugs a wall would find no room for its blocks.
constexpr double least_distance = 2;

/// Likewise: a wall model's samples must lie on their wall's level.
constexpr double least_modelled_distance = 3;

/// Likewise, from the points of a moving body: see Room.
constexpr double least_moving_distance = 4;

/// Each rank keeps a bit for every cell of its part of a level's box.
void require_countable(const comm::Box& covered, const io::Domain& coarse,
                       const std::string& place) {
  const comm::Index3 size = covered.scaled(coarse.dimensions, 1).extent();
  const double cells = 1.0 * size[0] * size[1] * size[2];
  if (covered.empty() || cells <= 0x1p35) return;
  throw InputError(fmt::format(
      "{}: the box round all of level {} spans {:.3g} of its cells, over the limit of 2^35. Use a "
      "lower level, or keep it to places that are small and near each other",
      place, coarse.level + 1, cells));
}

/// What one entry of domain.refine covers of the level above its own.
class RegionMarker {
 public:
  RegionMarker(const io::Case& setup, const io::Refinement& wish)
      : setup_(setup),
        wish_(wish),
        grid_(setup.domain.at_level(wish.level - 1)),
        place_(setup.place_of(wish.key)) {}

  comm::CellSet mark() const {
    if (wish_.face) return along_face(*wish_.face);
    if (wish_.moving_body)
      return around(swept_cells(setup_, *wish_.moving_body, grid_), least_moving_distance);
    if (wish_.body) {
      return around(surface_of(place_body(setup_, static_cast<int>(*wish_.body), grid_)),
                    setup_.bodies[*wish_.body].boundary.has_wall_model ? least_modelled_distance
                                                                       : least_distance);
    }
    return inside(place_shape(setup_, wish_.inside.value(), wish_.key, grid_));
  }

 private:
  comm::CellSet along_face(int face) const {
    const int axis = face / 2;
    const bool is_modelled = std::ranges::any_of(
        setup_.faces[face], [](const io::Patch& patch) { return patch.boundary.has_wall_model; });
    const double wanted = std::max(std::ceil(wish_.distance / grid_.spacing - 1e-6),
                                   is_modelled ? least_modelled_distance : 1);
    const auto depth = static_cast<std::int64_t>(std::min<double>(wanted, grid_.cells[axis]));
    comm::Box layer{{}, grid_.cells};
    if (face % 2 == 1) layer.low[axis] = layer.high[axis] - depth;
    layer.high[axis] = layer.low[axis] + depth;
    require_countable(layer, grid_, place_);
    return comm::CellSet(layer);
  }

  /// The cells that the surface passes through, or that of its centre if no link meets it.
  comm::CellSet surface_of(const PlacedBody& body) const {
    require_countable(body.cells_near(grid_), grid_, place_);
    comm::CellSet cells = surface_cells(body, grid_, body.cells_near(grid_));
    if (!cells.empty()) return cells;
    const io::Vector3 centre = in_cells(body.shape.centre, grid_);
    return comm::CellSet(comm::box_at({std::llround(centre[0]), std::llround(centre[1]),
                                       grid_.dimensions == 3 ? std::llround(centre[2]) : 0}));
  }

  comm::CellSet around(comm::CellSet cells, double least) const {
    const int dimensions = grid_.dimensions;
    const double radius = std::clamp<double>(wish_.distance / grid_.spacing, least,
                                             2 * std::ranges::max(grid_.cells) + least);
    comm::Box limits{{}, grid_.cells};
    for (int axis = 0; axis < dimensions; ++axis) {
      if (!grid_.periodic[axis]) continue;
      limits.low[axis] -= grid_.cells[axis];
      limits.high[axis] += grid_.cells[axis];
    }
    require_countable(comm::intersection(cells.bounds().grown(dimensions, std::llround(radius)),
                                         {{}, grid_.cells}),
                      grid_, place_);
    // The work grows with the radius squared, so a long distance is measured on larger cells.
    int doublings = 0;
    for (; std::ldexp(radius, -doublings) > 24; ++doublings) cells = cells.parents(dimensions);
    cells = cells.rounded_out(dimensions, std::ldexp(radius, -doublings) + 0.5)
                .part_in(limits.scaled(dimensions, -doublings));
    for (; doublings > 0; --doublings) cells = cells.children(dimensions);
    return cells.folded(grid_.cells, grid_.periodic);
  }

  comm::CellSet inside(const PlacedBody& shape) const {
    const comm::Box reach = shape.invert ? comm::Box{{}, grid_.cells} : shape.cells_near(grid_);
    require_countable(reach, grid_, place_);
    comm::CellSet cells = solid_cells(shape, grid_, reach);
    if (!cells.empty()) return cells;
    throw InputError(fmt::format(
        "{}: the shape holds the centre of no cell of level {}, whose size is {:g}. Check its "
        "position, size and units",
        place_, grid_.level, grid_.spacing));
  }

  const io::Case& setup_;
  const io::Refinement& wish_;
  io::Domain grid_;
  std::string place_;
};

/// Where a region grazes a wall, it leaves slivers of fluid that only the finer level sees, with no
/// coarse cells to fill their ghosts from. It takes them in, unless they go on and on like a duct.
comm::CellSet with_slivers(const comm::CellSet& covered, const io::Case& setup,
                           const io::Domain& grid) {
  constexpr int longest_sliver = 8;
  const comm::Box near = grown_in(grid, covered, longest_sliver + 3).bounds();
  std::vector<comm::Box> surface_runs;
  std::vector<comm::Box> solid_runs;
  for (int index = 0; index < std::ssize(setup.bodies); ++index) {
    const PlacedBody body = place_body(setup, index, grid);
    const comm::Box reach = comm::intersection(near, body.cells_near(grid));
    surface_cells(body, grid, reach).for_each_run(near, [&](const comm::Box& run) {
      surface_runs.push_back(run);
    });
    solid_cells(body, grid, body.invert ? near : reach)
        .for_each_run(near, [&](const comm::Box& run) { solid_runs.push_back(run); });
  }
  const comm::CellSet surface = comm::CellSet::of_boxes(surface_runs);
  if ((surface - covered).empty()) return covered;
  const comm::CellSet solid = comm::CellSet::of_boxes(solid_runs);
  const comm::CellSet at_walls = surface | (grown_in(grid, surface, 1) & solid);
  const comm::CellSet open = comm::CellSet(near) - solid - surface - covered;
  const comm::CellSet stranded = at_walls - grown_in(grid, open, 2);
  comm::CellSet cells = covered;
  for (int length = 0; length <= longest_sliver; ++length) {
    const comm::CellSet more = (grown_in(grid, cells, 1) - cells) & stranded;
    if (more.empty()) return cells;
    cells = cells | more;
  }
  return covered;
}

}  // namespace

std::vector<comm::CellSet> covered_cells(const io::Case& setup) {
  const int dimensions = setup.domain.dimensions;
  std::vector<comm::CellSet> covered(setup.finest_level());
  for (int level = setup.finest_level() - 1; level >= 0; --level) {
    const io::Domain grid = setup.domain.at_level(level);
    comm::CellSet& cells = covered[level];
    if (level + 1 < std::ssize(covered)) {
      cells = covered[level + 1]
                  .grown(dimensions, nesting_band, nesting_band)
                  .parents(dimensions)
                  .folded(grid.cells, grid.periodic);
    }
    for (const io::Refinement& wish : setup.refinements) {
      if (wish.level != level + 1) continue;
      const comm::CellSet marked = RegionMarker(setup, wish).mark();
      require_countable(comm::hull_of(cells.bounds(), marked.bounds()), grid,
                        setup.place_of(wish.key));
      cells = cells | marked;
    }
    for (std::int64_t size = -1; size != cells.size();
         cells = with_whole_parts(cells, setup, grid)) {
      if (!setup.bodies.empty()) cells = with_slivers(cells, setup, grid);
      size = cells.size();
    }
  }
  return covered;
}

}  // namespace lbm::solver
