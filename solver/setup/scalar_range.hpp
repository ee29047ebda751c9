#pragma once

#include "io/case/case.hpp"

namespace lbm::solver {

/// The median of a coarse sample.
double typical_initial_value(const io::Case& setup, std::size_t scalar);

/// The offset that a scalar is held from, which keeps the digits of, say, a temperature near 300 K.
/// A flow's errors grow with the distance from it, so it lies where the field will settle.
double settling_value(const io::Case& setup, std::size_t scalar);

/// About how far a unit source, or a unit flux through a boundary, raises a scalar.
struct ScalarGains {
  double of_source = 0;
  double of_flux = 0;
};

ScalarGains gains_of(const io::Case& setup, std::size_t scalar);

/// How far a scalar strays from `offset`, as an order of magnitude that is never zero. From a
/// coarse sample of the initial field, the sources and the boundaries' values and fluxes. A run
/// checks it against every cell once it has its walls.
double estimate_spread(const io::Case& setup, std::size_t scalar, double offset);

/// The same from what the bodies that conduct it start with and gain, and from moving bodies'
/// values.
double spread_in_bodies(const io::Case& setup, std::size_t scalar, double offset);

}  // namespace lbm::solver
