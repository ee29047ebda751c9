#include "comm/halo_plan.hpp"

#include <algorithm>

namespace lbm::comm {
namespace {

Box grown_along(Box box, const std::array<bool, 3>& axes) {
  for (int axis = 0; axis < 3; ++axis) {
    if (!axes[axis]) continue;
    --box.low[axis];
    ++box.high[axis];
  }
  return box;
}

/// Both boxes are counted from the low corner of the first.
HaloSide side_towards(const Box& own, const Box& other, int rank,
                      const std::array<bool, 3>& exchanged) {
  HaloSide side{.rank = rank,
                .send = intersection(own, grown_along(other, exchanged)),
                .receive = intersection(other, grown_along(own, exchanged))};
  for (int axis = 0; axis < 3; ++axis) {
    if (other.high[axis] == own.low[axis]) side.direction[axis] = -1;
    if (other.low[axis] == own.high[axis]) side.direction[axis] = 1;
  }
  return side;
}

}  // namespace

std::vector<HaloSide> plan_halo(const Decomposition& decomposition, int rank,
                                const std::array<bool, 3>& exchanged) {
  Box images{{0, 0, 0}, {1, 1, 1}};
  for (int axis = 0; axis < 3; ++axis) {
    if (!exchanged[axis] || !decomposition.periodic[axis]) continue;
    images.low[axis] = -1;
    images.high[axis] = 2;
  }
  const Box block = decomposition.block(rank);
  const Box own{{}, block.extent()};
  std::vector<HaloSide> sides;
  for_each_cell(images, [&](const Index3& image) {
    Index3 shift{};
    for (int axis = 0; axis < 3; ++axis) shift[axis] = image[axis] * decomposition.cells[axis];
    const Box seen = block.relative_to(shift);
    for (const int other : decomposition.owners(grown_along(seen, exchanged))) {
      if (other == rank && image == Index3{}) continue;
      sides.push_back(
          side_towards(own, decomposition.block(other).relative_to(seen.low), other, exchanged));
    }
  });
  std::ranges::sort(sides, {}, [](const HaloSide& side) {
    return std::array{side.direction[2], side.direction[1], side.direction[0], side.rank};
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
