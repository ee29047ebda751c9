#pragma once

#include <array>
#include <optional>

#include "comm/box.hpp"

namespace lbm::comm {

/// A grid cut into one block per rank. Ranks are numbered with x fastest.
struct Decomposition {
  Index3 cells{1, 1, 1};
  std::array<int, 3> ranks{1, 1, 1};
  std::array<bool, 3> periodic{};

  int rank_count() const { return ranks[0] * ranks[1] * ranks[2]; }

  /// Blocks differ by at most one cell along each axis, and rank 0 has the largest.
  Box block(int rank) const;
  int owner(const Index3& cell) const;

  /// The rank one block away, around periodic axes; none beyond a face of the domain.
  std::optional<int> neighbour(int rank, const Offset& direction) const;
};

/// The cut with the cheapest halos; none if the grid has no room for that many blocks.
std::optional<Decomposition> choose_decomposition(const Index3& cells,
                                                  const std::array<bool, 3>& periodic, int ranks);

}  // namespace lbm::comm
