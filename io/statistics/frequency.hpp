#pragma once

#include "io/statistics/statistics.hpp"

namespace lbm::io {

/// Of the strongest peak that stands out of the spectrum, in cycles for each sample. A peak needs
/// four cycles.
std::optional<double> leading_frequency(Samples values);

/// A weight that rises from zero at 0, and is back there at 1.
double hann_window(double position);

}  // namespace lbm::io
