#pragma once

#include "solver/observers/observer.hpp"

namespace lbm::solver {

struct Extreme {
  double size = 0;  ///< In lattice units.
  comm::Index3 cell{};
};

struct FlowExtremes {
  Extreme speed;
  Extreme density;  ///< Of its excess, of either sign.

  /// The least of four successive differences of a velocity component that alternate in sign.
  Extreme oscillation;
};

/// Collective. Along the lines of cells in each direction: all of them on a small grid, and a fixed
/// sample on a large one, so that it is cheap and the same on any number of ranks.
FlowExtremes find_extremes(const RunView& run);

}  // namespace lbm::solver
