#include "io/statistics/settling.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "io/statistics/frequency.hpp"

namespace lbm::io {
namespace {

/// Between the times of successive levels. Wider windows are for a series that rings.
constexpr std::array level_ratios{1.08, 1.16, 1.3};
constexpr int compared_changes = 4;
constexpr double least_window = 4;
constexpr double margin = 1.25;

/// The latest first.
using Levels = std::array<double, compared_changes + 1>;

/// The most that each further change will be of the one before it, if they shrink regularly.
std::optional<double> coming_decay(const Levels& levels, double ratio) {
  std::array<double, compared_changes - 1> decays{};
  for (std::size_t back = 0; back < decays.size(); ++back) {
    decays[back] = (levels[back] - levels[back + 1]) / (levels[back + 1] - levels[back + 2]);
  }
  if (!std::ranges::all_of(decays, [](double decay) { return decay > 0; })) return std::nullopt;
  // One exponential's rate is constant. A rate that rises leads to a turning point.
  const double latest_rate = std::log(ratio / decays.front());
  const double earliest_rate = std::log(ratio / decays.back()) * ratio * ratio;
  if (latest_rate > 1.1 * earliest_rate) return std::nullopt;
  // A decay that weakens shows a slower mode coming up.
  const double weakening = std::max(0.0, decays.front() - decays.back());
  const double decay = std::ranges::max(decays) + 2 * weakening;
  return decay < 1 ? std::optional(decay) : std::nullopt;
}

// Aitken's (1926) extrapolation, with levels that are evenly spaced in the logarithm of time. That
// is exact for a power law, as which the many modes of a porous medium decay together, and
// overstates what is left of one exponential.
std::optional<Approach> regular_approach(Samples values) {
  const auto end = static_cast<double>(values.size());
  for (const double ratio : level_ratios) {
    const auto time = [&](int back) { return end / std::pow(ratio, back); };
    if (time(compared_changes) - time(compared_changes + 2) < least_window) continue;
    Levels levels{};
    for (int back = 0; back <= compared_changes; ++back) {
      levels[back] = level_between(values, time(back + 2), time(back));
    }
    const std::optional<double> decay = coming_decay(levels, ratio);
    if (!decay) continue;
    const double extrapolated = margin * std::abs(levels[0] - levels[1]) * *decay / (1 - *decay);
    // A turning point, or a fast mode that dies above a slow one, also looks like an arrival. So no
    // less is taken to remain than the series has just covered.
    const double covered = std::abs(levels.front() - levels.back());
    return Approach{static_cast<std::size_t>(time(2)), levels[0], std::max(extrapolated, covered)};
  }
  return std::nullopt;
}

/// For a series that has all but stopped: what moves it now is rounding, slow ringing or a drift
/// too faint to extrapolate. That is taken to go on for three times the series' length.
std::optional<Approach> arrival(Samples values) {
  const auto end = static_cast<double>(values.size());
  std::array<double, 7> levels{};
  for (std::size_t back = 0; back < levels.size(); ++back) {
    levels[back] = level_between(values, end * (14 - back) / 16, end * (16 - back) / 16);
  }
  const double spread = std::ranges::max(levels) - std::ranges::min(levels);
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (spread < 0.01 * (highest - lowest)) return Approach{values.size() / 2, levels[0], 8 * spread};
  return std::nullopt;
}

}  // namespace

double level_between(Samples values, double from, double to) {
  double sum = 0;
  double weights = 0;
  for (auto i = static_cast<std::size_t>(std::ceil(from)); i < to; ++i) {
    const double weight = hann_window((i - from) / (to - from));
    sum += weight * (values[i] - values.back());
    weights += weight;
  }
  return values.back() + sum / weights;
}

std::optional<Approach> approach_of(Samples values) {
  const std::optional<Approach> regular = regular_approach(values);
  return regular ? regular : arrival(values);
}

}  // namespace lbm::io
