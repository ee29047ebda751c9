#include "comm/halo_plan.hpp"

#include <algorithm>

namespace lbm::comm {
namespace {

HaloSide side_towards(const Offset& direction, int neighbour, const Index3& extent) {
  HaloSide side{.direction = direction, .rank = neighbour, .send = {{}, extent}};
  for (int axis = 0; axis < 3; ++axis) {
    if (direction[axis] < 0) side.send.high[axis] = 1;
    if (direction[axis] > 0) side.send.low[axis] = extent[axis] - 1;
  }
  side.receive = {moved(side.send.low, direction), moved(side.send.high, direction)};
  return side;
}

}  // namespace

std::vector<HaloSide> plan_halo(const Decomposition& decomposition, int rank,
                                const std::array<bool, 3>& exchanged) {
  Box directions{{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (!exchanged[axis]) continue;
    directions.low[axis] = -1;
    directions.high[axis] = 2;
  }
  const Index3 extent = decomposition.block(rank).extent();
  std::vector<HaloSide> sides;
  for_each_cell(directions, [&](const Index3& step) {
    const Offset direction{static_cast<int>(step[0]), static_cast<int>(step[1]),
                           static_cast<int>(step[2])};
    if (direction == Offset{}) return;
    if (const std::optional<int> neighbour = decomposition.neighbour(rank, direction)) {
      sides.push_back(side_towards(direction, *neighbour, extent));
    }
  });
  return sides;
}

ShellSplit split_shell(const Index3& extent, const std::vector<HaloSide>& sides,
                       const Index3& granule) {
  Box rest{{}, extent};
  Box interior = rest;
  for (const HaloSide& side : sides) {
    for (int axis = 0; axis < 3; ++axis) {
      if (side.direction[axis] < 0) interior.low[axis] = granule[axis];
      if (side.direction[axis] > 0) {
        interior.high[axis] = (extent[axis] - 1) / granule[axis] * granule[axis];
      }
    }
  }
  if (interior.empty()) return {.shell = {rest}};

  // The slowest axis is peeled first, so that most of the shell is whole planes and rows.
  ShellSplit split{.interior = interior};
  for (int axis = 2; axis >= 0; --axis) {
    Box below = rest;
    Box above = rest;
    below.high[axis] = rest.low[axis] = interior.low[axis];
    above.low[axis] = rest.high[axis] = interior.high[axis];
    if (!below.empty()) split.shell.push_back(below);
    if (!above.empty()) split.shell.push_back(above);
  }
  return split;
}

}  // namespace lbm::comm
