#pragma once

#include "io/statistics/statistics.hpp"

// A series that fluctuates about a level.
namespace lbm::io {

/// The means of `count` equal stretches, or the samples themselves if there are no more than that.
std::vector<double> batch_means(Samples values, std::size_t count);

/// The first sample worth averaging. It is within the first two thirds.
std::size_t end_of_transient(Samples values);

/// A straight line through the samples. It is flat if they are too few.
struct Trend {
  double change = 0;  ///< Its size, from the first sample to the last.
  double standard_error = 0;
};

Trend trend_of(Samples values);

struct MeanError {
  double interval = 0;     ///< Half the width of the 95% interval.
  double independent = 0;  ///< How many independent batches the samples are worth, of at most 64.
};

/// None if the samples are too few, have a trend, or are correlated over too much of their length.
std::optional<MeanError> error_of_mean(Samples values);

}  // namespace lbm::io
