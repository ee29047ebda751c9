#pragma once

#include <array>
#include <cstdint>
#include <vector>

namespace lbm::solver {

/// A cell of a duct's cross-section. A side with neither a neighbour nor a wall has no friction.
struct SectionCell {
  std::array<std::int64_t, 4> neighbours{-1, -1, -1, -1};
  std::array<double, 4> wall_distances{};  ///< In cells; 0 where there is no wall.
};

/// The speed of developed laminar flow in each cell, with a mean of 1.
std::vector<double> developed_profile(const std::vector<SectionCell>& cells);

}  // namespace lbm::solver
