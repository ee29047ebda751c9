#pragma once

#include <array>
#include <vector>

#include "comm/decomposition.hpp"

namespace lbm::comm {

/// One neighbour of a block. Boxes are counted from the block's low corner.
struct HaloSide {
  Offset direction{};  ///< Where the neighbour lies.
  int rank = 0;
  Box send;     ///< Our cells that are its ghosts.
  Box receive;  ///< Its cells that are our ghosts.
};

/// The blocks that touch this one at a face, an edge or a corner, along the `exchanged` axes alone.
/// No two have the same rank and direction. A block that spans a periodic axis is its own
/// neighbour, if that axis is exchanged.
std::vector<HaloSide> plan_halo(const Decomposition& decomposition, int rank,
                                const std::array<bool, 3>& exchanged);

/// Disjoint boxes that cover a block, counted from its low corner.
struct ShellSplit {
  std::vector<Box> shell;  ///< Covers every cell that is sent.
  Box interior;            ///< May be empty.
};

/// Every cut lies at a multiple of `granule` along its axis, so that tiles and vectors stay whole.
ShellSplit split_shell(const Index3& extent, const std::vector<HaloSide>& sides,
                       const Index3& granule);

}  // namespace lbm::comm
