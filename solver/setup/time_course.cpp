#include "solver/setup/time_course.hpp"

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"

namespace lbm::solver {

TimeCourse::TimeCourse(const std::function<double(double)>& value_at, double interval, int samples)
    : interval_(interval) {
  try {
    for (int i = 0; i < samples; ++i) values_.push_back(value_at((i + 0.5) * interval));
  } catch (const InputError&) {
    // The run reports it, if it gets that far.
  }
  if (!values_.empty()) range_ = {std::ranges::min(values_), std::ranges::max(values_)};
}

TimeCourse::TimeCourse(const io::TimeFactor& factor, double end, int samples, double idle)
    : TimeCourse([&](double time) { return factor(time) - idle; }, end / samples,
                 factor.is_one() ? 1 : samples) {
  if (values_.empty()) return;
  // A table's peaks may lie between the samples.
  for (const double time : factor.table_times()) {
    if (time < 0 || time > end) continue;
    const double value = factor(time) - idle;
    range_ = {std::min(range_.lowest, value), std::max(range_.highest, value)};
  }
}

double TimeCourse::peak() const { return std::max(-range_.lowest, range_.highest); }

TimeCourse TimeCourse::with_values(std::vector<double> values) const {
  TimeCourse other = *this;
  other.range_ = {std::ranges::min(values), std::ranges::max(values)};
  other.values_ = std::move(values);
  return other;
}

TimeCourse TimeCourse::swings() const {
  if (values_.size() < 4) return *this;
  std::vector<double> steps;
  for (std::size_t i = 1; i < values_.size(); ++i) steps.push_back(values_[i] - values_[i - 1]);
  const std::size_t start = with_values(std::move(steps)).end_of_start_up();
  const auto span = static_cast<double>(values_.size() - 1 - start);
  std::vector<double> rest;
  for (std::size_t i = start; i < values_.size(); ++i)
    rest.push_back(values_[i] - std::lerp(values_[start], values_.back(),
                                          static_cast<double>(i - start) / span));
  const TimeCourse swung = with_values(std::move(rest));
  // A steady drift leaves only rounding.
  return swung.peak() > 1e-9 * peak() ? swung : with_values({0});
}

bool TimeCourse::is_ragged() const {
  std::size_t steep = 0;
  for (std::size_t i = 1; i < values_.size(); ++i) {
    if (std::abs(values_[i] - values_[i - 1]) > 0.005 * peak()) ++steep;
  }
  return 100 * steep > values_.size();
}

double TimeCourse::settling_time(double share) const {
  const auto unsettled = std::find_if(values_.rbegin(), values_.rend(), [&](double value) {
    return std::abs(value - values_.back()) > share * peak();
  });
  if (unsettled == values_.rend()) return 0;
  return static_cast<double>(values_.rend() - unsettled + 1) * interval_;
}

std::size_t TimeCourse::end_of_start_up() const {
  double highest = 0;
  std::size_t crest = 0;
  for (std::size_t i = 0; i < values_.size() / 2; ++i) {
    const double size = std::abs(values_[i]);
    if (std::copysign(1.0, values_[crest]) * values_[i] < highest - 1e-3 * peak() &&
        highest > 1e-3 * peak())
      return crest;
    if (size < highest) continue;
    highest = size;
    crest = i;
  }
  return values_.size() / 2;
}

bool TimeCourse::jumps_after(std::size_t sample) const {
  return std::abs(values_[sample + 1] - values_[sample]) > 0.05 * peak();
}

std::optional<double> TimeCourse::first_jump() const {
  for (std::size_t i = end_of_start_up(); i + 1 < values_.size(); ++i) {
    if (jumps_after(i)) return static_cast<double>(i + 1) * interval_;
  }
  return std::nullopt;
}

std::optional<double> TimeCourse::smooth_lag(double share, double friction) const {
  std::vector<double> smooth{0};
  for (std::size_t i = 0; i + 1 < values_.size(); ++i) {
    smooth.push_back(smooth.back() + (jumps_after(i) ? 0 : values_[i + 1] - values_[i]));
  }
  const std::size_t start = end_of_start_up();
  const double allowed = share * peak();
  double last_lag = 0;
  double last_bend = 0;
  for (std::size_t lag = 1; 4 * lag < smooth.size(); lag += 1 + lag / 4) {
    const double time = static_cast<double>(lag) * interval_;
    double bend = 0;
    for (std::size_t i = std::max(start, lag); i + lag < smooth.size(); ++i) {
      const double second = smooth[i + lag] - 2 * smooth[i] + smooth[i - lag];
      bend = std::max(bend, std::abs(second + friction * time * (smooth[i + lag] - smooth[i])));
    }
    if (bend > allowed)
      return std::lerp(last_lag, time, (allowed - last_bend) / (bend - last_bend));
    last_lag = time;
    last_bend = bend;
  }
  return std::nullopt;
}

}  // namespace lbm::solver
