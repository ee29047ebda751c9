#pragma once

#include "io/case/case.hpp"

namespace lbm::solver {

/// Holding a scalar as its distance from a typical value keeps the digits of, say, a temperature
/// near 300 K. Only its order of magnitude matters of the spread, which is never zero.
struct ScalarRange {
  double typical = 0;
  double spread = 1;
};

/// About how far a unit source, or a unit flux through a boundary, raises a scalar.
struct ScalarGains {
  double of_source = 0;
  double of_flux = 0;
};

ScalarGains gains_of(const io::Case& setup, std::size_t scalar);

/// From a coarse sample of the initial field, the sources and the boundaries' values and fluxes.
/// A run checks the spread against every cell once it has its walls.
ScalarRange estimate_range(const io::Case& setup, std::size_t scalar);

}  // namespace lbm::solver
