#include "io/statistics/statistics.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/statistics/frequency.hpp"
#include "io/statistics/settling.hpp"
#include "io/statistics/stationary.hpp"

namespace lbm::io {
namespace {

Statistics moments_from(Samples values, std::size_t first, Course course) {
  const Samples window = values.subspan(first);
  Statistics result{course, first, mean_of(window)};
  for (const double value : window) result.rms += (value - result.mean) * (value - result.mean);
  result.rms = std::sqrt(result.rms / window.size());
  return result;
}

/// A part of a period would shift the mean by far more than the noise of a regular wake does.
std::size_t start_of_whole_periods(Samples values, std::size_t first,
                                   std::optional<double> frequency) {
  const double periods = std::floor((values.size() - first) * frequency.value_or(0));
  return periods < 1 ? first : values.size() - std::llround(periods / *frequency);
}

/// Bounds the shift of the mean by the transient's tail, which noise hides, from the excess of the
/// last samples left out. The factor is set by the coverage in the tests.
double bias_of_transient(Samples values, std::size_t first, std::optional<double> frequency) {
  // Over under three periods, the excess would be the oscillation's.
  if (first < 2 || (frequency && first / 2.0 * *frequency < 3)) return 0;
  const auto end = static_cast<double>(values.size());
  const auto start = static_cast<double>(first);
  const double excess =
      level_between(values, start / 2 - 0.5, start) - mean_of(values.subspan(first));
  return 0.25 * std::abs(excess) * start / (end - start);
}

std::optional<Statistics> as_stationary(Samples values, std::size_t first, bool is_first_given) {
  const std::optional<double> frequency = leading_frequency(values.subspan(first));
  const double bias = is_first_given ? 0 : bias_of_transient(values, first, frequency);
  if (!is_first_given) first = start_of_whole_periods(values, first, frequency);
  const std::optional<MeanError> error = error_of_mean(values.subspan(first));
  if (!error) return std::nullopt;
  Statistics result = moments_from(values, first, Course::stationary);
  result.interval = error->interval + bias;
  result.frequency = frequency;
  return result;
}

Statistics as_unsettled(Samples values, std::optional<std::size_t> given) {
  const std::size_t first = given.value_or(values.size() / 2);
  const std::optional<double> frequency = leading_frequency(values.subspan(first));
  Statistics result;
  if (const std::optional<Approach> approach = approach_of(values)) {
    result = moments_from(
        values, given.value_or(start_of_whole_periods(values, approach->first, frequency)),
        Course::settling);
    result.interval = std::abs(result.mean - approach->level) + approach->remaining;
  } else {
    const bool is_short = values.size() - first < least_samples;
    result = moments_from(values, first, is_short ? Course::too_short : Course::drifting);
  }
  result.frequency = frequency;
  return result;
}

}  // namespace

const char* name_of(Course course) {
  constexpr std::array names{"too_short", "drifting", "settling", "stationary"};
  return names.at(static_cast<std::size_t>(course));
}

double mean_of(Samples values) {
  // Taken from the last value, a constant's mean is exact.
  double sum = 0;
  for (const double value : values) sum += value - values.back();
  return values.back() + sum / values.size();
}

Statistics statistics_of(Samples values, std::optional<std::size_t> first) {
  const std::size_t half = values.size() / 2;
  if (values.size() < least_samples) {
    return moments_from(values, first.value_or(half), Course::too_short);
  }
  const std::size_t start = first ? *first : end_of_transient(values);
  std::optional<Statistics> result = as_stationary(values, start, first.has_value());
  // An oscillation can hide the transient's tail from the search, though not from the interval.
  if (!result && !first && start < half) result = as_stationary(values, half, false);
  return result ? *result : as_unsettled(values, first);
}

}  // namespace lbm::io
