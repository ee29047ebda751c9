#pragma once

#include "io/statistics/statistics.hpp"

// What a run asks of a series before it stops on it.
namespace lbm::io {

/// Nothing if the mean is known to within this share of it. Otherwise why not, as a phrase that
/// follows the series' name. `first` is as for statistics_of, but may be beyond the end.
std::optional<std::string> doubt_about_mean(Samples values, double share,
                                            std::optional<std::size_t> first = {});

/// Whether its fluctuations are growing, as they do while a flow becomes unstable.
bool is_swelling(Samples values, double negligible);

}  // namespace lbm::io
