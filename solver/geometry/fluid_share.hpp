#pragma once

#include <array>

#include "io/case/case.hpp"

namespace lbm::solver {

/// Estimates of how much of a grid is fluid.
struct FluidShare {
  /// Of the granules of 1, 2, 4, 8 and 16 cells along x, the share with any fluid.
  std::array<double, 5> by_granule{1, 1, 1, 1, 1};

  double of_cells() const { return by_granule[0]; }
  double of_granules(int granule) const;
};

/// From patches spread over the grid, so a grid of any size takes little time and memory. The same
/// on every rank. Does not communicate.
FluidShare sample_fluid_share(const io::Case& setup);

}  // namespace lbm::solver
