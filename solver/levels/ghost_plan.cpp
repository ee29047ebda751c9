#include <fmt/format.h>

#include <algorithm>

#include "comm/failure.hpp"
#include "solver/boundary/checks/wall_checks.hpp"
#include "solver/geometry/parallel.hpp"
#include "solver/levels/interface.hpp"

namespace lbm::solver {
namespace {

/// In cells of the source: how far a block is moved to get clear of walls.
constexpr int farthest_block = 3;

/// Finds the block of source cells for a ghost. Places are in quarters of those cells.
class BlockFinder {
 public:
  BlockFinder(const InterfaceSide& target, const InterfaceSide& source)
      : target_(target), source_(source), dimensions_(source.grid().dimensions) {}

  comm::Index3 offset_of(const comm::Index3& ghost, const comm::Index3& low) const {
    const bool is_finer = target_.grid().level > source_.grid().level;
    comm::Index3 offset{};
    for (int axis = 0; axis < dimensions_; ++axis)
      offset[axis] = (is_finer ? 2 * ghost[axis] - 3 : 8 * ghost[axis]) - 4 * low[axis];
    return offset;
  }

  /// The low corner of the nearest whole one. Of equal ones, the first in the grid's order.
  std::optional<comm::Index3> nearest(const comm::Index3& ghost) const {
    comm::Index3 usual = offset_of(ghost, {});
    for (int axis = 0; axis < dimensions_; ++axis) usual[axis] = (usual[axis] + 2) >> 2;
    if (serves(ghost, usual)) return usual;
    std::optional<comm::Index3> best;
    std::int64_t least = INT64_MAX;
    comm::for_each_cell(comm::box_at(usual).grown(dimensions_, farthest_block),
                        [&](const comm::Index3& low) {
                          const auto [x, y, z] = offset_of(ghost, low);
                          if (x * x + y * y + z * z >= least || !serves(ghost, low)) return;
                          least = x * x + y * y + z * z;
                          best = low;
                        });
    return best;
  }

  int corners() const { return 1 << dimensions_; }

  std::optional<comm::Index3> corner_of(const comm::Index3& low, int corner) const {
    return source_.in_domain(comm::moved(low, {corner & 1, corner >> 1 & 1, corner >> 2}));
  }

 private:
  bool serves(const comm::Index3& ghost, const comm::Index3& low) const {
    // A block that lies beyond the ghost's own wall is on the far side of a thin part.
    const unsigned walls = target_.obstacles.closed_sides(ghost);
    const comm::Index3 offset = offset_of(ghost, low);
    for (int side = 0; side < 2 * dimensions_; ++side) {
      if ((walls >> side & 1U) != 0 && (side % 2 == 0 ? 1 : -1) * offset[side / 2] > 2)
        return false;
    }
    for (int corner = 0; corner < corners(); ++corner) {
      const std::optional<comm::Index3> cell = corner_of(low, corner);
      if (!cell || !source_.problem.cells->valid.contains(*cell)) return false;
      unsigned inner_sides = 0;
      for (int axis = 0; axis < dimensions_; ++axis)
        inner_sides |= 1U << (2 * axis + 1 - (corner >> axis & 1));
      if ((source_.obstacles.closed_sides(*cell) & inner_sides) != 0) return false;
    }
    return true;
  }

  const InterfaceSide& target_;
  const InterfaceSide& source_;
  int dimensions_;
};

void refuse_stranded(const InterfaceSide& target, const InterfaceSide& source,
                     std::optional<comm::Index3> first, const comm::World& world) {
  if (!world.any(first.has_value())) return;
  const auto [coarse, fine] = std::minmax(target.grid().level, source.grid().level);
  throw SharedFailure(
      fmt::format("{}: near {}, levels {} and {} meet in a gap that is under two cells of level {} "
                  "wide, so nothing can be passed between them there. Let level {} take in all of "
                  "that gap, or end clear of it.",
                  target.problem.setup.place_of("domain.refine"),
                  first_cell_text(target.grid(), first, world), coarse, fine, source.grid().level,
                  fine),
      ExitStatus::bad_input);
}

}  // namespace

GhostPlan plan_ghosts(const InterfaceSide& target, const InterfaceSide& source,
                      const comm::CellSet& ghosts, const comm::World& world) {
  GhostPlan plan;
  ghosts.for_each_cell(target.walls.block, [&](const comm::Index3& cell) {
    if (!target.walls.is_solid(cell)) plan.ghosts.push_back(cell);
  });
  const std::int64_t count = std::ssize(plan.ghosts);
  const BlockFinder finder(target, source);
  std::vector<std::optional<comm::Index3>> lows(count);
  parallel_for(count, [&](std::int64_t i) { lows[i] = finder.nearest(plan.ghosts[i]); });
  const auto stranded = std::ranges::find(lows, false, &std::optional<comm::Index3>::has_value);
  refuse_stranded(
      target, source,
      stranded == lows.end() ? std::nullopt : std::optional(plan.ghosts[stranded - lows.begin()]),
      world);

  std::vector<comm::Box> corners;
  for (const std::optional<comm::Index3>& low : lows) {
    if (corners.empty() || corners.back().low != *low) corners.push_back(comm::box_at(*low));
  }
  const io::Domain& grid = source.grid();
  const comm::CellSet wanted = comm::CellSet::of_boxes(corners)
                                   .grown(grid.dimensions, 0, 1)
                                   .folded(grid.cells, grid.periodic);
  std::vector<comm::Relay::Wish> wishes;
  wanted.for_each_cell(wanted.bounds(), [&](const comm::Index3& cell) {
    wishes.push_back({source.domain().index_of(cell), source.problem.decomposition.owner(cell)});
  });
  plan.relay = comm::Relay(wishes, world);

  plan.blocks.resize(finder.corners() * count);
  plan.offsets.resize(count);
  parallel_for(count, [&](std::int64_t i) {
    for (int corner = 0; corner < finder.corners(); ++corner) {
      plan.blocks[corner * count + i] = static_cast<std::uint32_t>(
          plan.relay.slot_of(wanted.count_before(*finder.corner_of(*lows[i], corner))));
    }
    std::ranges::copy(finder.offset_of(plan.ghosts[i], *lows[i]), plan.offsets[i].begin());
  });
  return plan;
}

}  // namespace lbm::solver
