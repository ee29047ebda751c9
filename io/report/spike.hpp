#pragma once

#include "io/report/plot.hpp"

namespace lbm::io {

/// For series against time. A sudden start gives a spike that would flatten the rest, so this drops
/// what lies far outside the later values, within the first tenth, and says so on the axis.
Plot without_spike(Plot plot);

}  // namespace lbm::io
