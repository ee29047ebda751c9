#include "io/statistics/convergence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/statistics/stationary.hpp"

namespace lbm::io {
namespace {

/// A short stretch of a slow wander looks calm, so a stop needs more than an interval does.
bool is_loosely_sampled(Samples values, const Statistics& stationary) {
  const Samples window = values.subspan(stationary.first);
  return window.size() < 2 * least_samples || error_of_mean(window)->independent < 24;
}

/// Over the last two thirds, and on far weaker evidence than would withhold an interval.
bool may_drift(Samples values, double allowed) {
  const Trend trend = trend_of(values.subspan(values.size() / 3));
  return trend.change > std::max(allowed, trend.standard_error);
}

/// The rms of second differences, in which a smooth transient hardly counts.
double roughness_of(Samples values, std::size_t lag) {
  double sum = 0;
  for (std::size_t i = 2 * lag; i < values.size(); ++i) {
    sum += std::pow(values[i] - 2 * values[i - lag] + values[i - 2 * lag], 2);
  }
  return std::sqrt(sum / values.size());
}

}  // namespace

std::optional<std::string> doubt_about_mean(Samples values, double share,
                                            std::optional<std::size_t> first) {
  const char* too_short = "has too few rows for an interval";
  if (values.size() <= first.value_or(0)) return too_short;
  const Statistics now = statistics_of(values, first);
  if (now.course == Course::too_short) return too_short;
  if (!now.interval) return "still drifts, or varies too slowly for an interval";
  const double allowed = share * std::abs(now.mean);
  if (*now.interval > allowed) {
    return fmt::format("is {:.6g} +- {:.2g}, {}", now.mean, *now.interval,
                       *now.interval >= std::abs(now.mean)
                           ? "which may be zero, and no share of zero can be met"
                           : fmt::format("a share of {:.2g}", *now.interval / std::abs(now.mean)));
  }
  // The tests below are for a series that still moves by a fair part of what is allowed.
  const auto [lowest, highest] = std::ranges::minmax(values.last(values.size() / 2));
  if (10 * (highest - lowest) <= allowed) return std::nullopt;
  const bool fluctuates = now.course == Course::stationary;
  if (fluctuates && is_loosely_sampled(values, now)) {
    return "has too few independent rows for its interval to be trusted";
  }
  if (fluctuates && may_drift(values, allowed)) return "may still drift by more than that";
  // Of many looks at a noisy estimate, one is small by luck.
  for (const std::size_t tenths : {9, 8}) {
    const Samples earlier = values.first(values.size() * tenths / 10);
    if (earlier.size() <= first.value_or(0)) return too_short;
    const std::optional<double> interval = statistics_of(earlier, first).interval;
    if (!interval || (fluctuates && (*interval > allowed || may_drift(earlier, allowed)))) {
      return "has only just come within that";
    }
  }
  return std::nullopt;
}

bool is_swelling(Samples values, double negligible) {
  const std::size_t quarter = values.size() / 4;
  if (quarter == 0) return false;
  // Short lags see a faint oscillation on a transient, and long ones a slow one beneath sound.
  for (std::size_t lag = 1; 4 * lag <= quarter; lag *= 2) {
    const double latest = roughness_of(values.last(quarter), lag);
    const double earlier = roughness_of(values.last(2 * quarter).first(quarter), lag);
    // Noise that does not grow seldom passes this.
    const double least_growth = 1.1 + 2 * std::sqrt(static_cast<double>(lag) / quarter);
    if (latest > std::max(negligible, least_growth * earlier)) return true;
  }
  return false;
}

}  // namespace lbm::io
