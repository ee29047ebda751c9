#pragma once

#include "io/case/case.hpp"

namespace lbm::solver {

/// Holding a scalar as its distance from a typical value keeps the digits of, say, a temperature
/// near 300 K. Only its order of magnitude matters of the spread, which is never zero.
struct ScalarRange {
  double typical = 0;
  double spread = 1;
};

/// From a coarse sample of the initial field, the sources and the boundaries' values and fluxes.
ScalarRange estimate_range(const io::Case& setup, std::size_t scalar);

}  // namespace lbm::solver
