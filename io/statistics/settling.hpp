#pragma once

#include "io/statistics/statistics.hpp"

namespace lbm::io {

/// The mean between two places, under a window that lets little of an oscillation through.
double level_between(Samples values, double from, double to);

/// Where a series stands on its way to a limit.
struct Approach {
  std::size_t first = 0;  ///< The level is a weighted mean of the samples from this one on.
  double level = 0;
  double remaining = 0;  ///< How far the limit may be from the level.
};

/// None unless the series, but for its ringing, moves one way and ever more slowly, or has all but
/// stopped.
std::optional<Approach> approach_of(Samples values);

}  // namespace lbm::io
