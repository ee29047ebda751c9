#include "io/report/spike.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::io {

Plot without_spike(Plot plot) {
  const auto start_length = [](const Series& series) { return (series.y.size() + 7) / 10; };
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  for (const Series& series : plot.series) {
    for (std::size_t i = start_length(series); i < series.y.size(); ++i) {
      lowest = std::min(lowest, series.y[i]);
      highest = std::max(highest, series.y[i]);
    }
  }
  // Zero is never far, so a rise from rest stays whole.
  const double reach = std::max({highest - lowest, std::abs(lowest), std::abs(highest)});
  double spike_end = -HUGE_VAL;
  for (const Series& series : plot.series) {
    for (std::size_t i = 0; i < start_length(series); ++i) {
      const bool is_far = series.y[i] < lowest - reach || series.y[i] > highest + reach;
      if (is_far) spike_end = std::max(spike_end, series.x[i]);
    }
  }
  if (std::isinf(spike_end)) return plot;
  for (Series& series : plot.series) {
    const auto dropped = std::ranges::upper_bound(series.x, spike_end) - series.x.begin();
    series.x.erase(series.x.begin(), series.x.begin() + dropped);
    series.y.erase(series.y.begin(), series.y.begin() + dropped);
  }
  plot.x.label += ", after the start's spike";
  return plot;
}

}  // namespace lbm::io
