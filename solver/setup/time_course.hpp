#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "io/case/case.hpp"

namespace lbm::solver {

/// A time factor at evenly spaced times from 0, as far as it is finite, less its `idle` value.
class TimeCourse {
 public:
  TimeCourse(const io::TimeFactor& factor, double end, int samples, double idle = 0);

  /// The same for any function of time.
  TimeCourse(const std::function<double(double)>& value_at, double interval, int samples);

  double interval() const { return interval_; }
  double first() const { return values_.empty() ? 0 : values_.front(); }
  io::Range range() const { return range_; }
  double peak() const;

  /// Of a displacement: what follows the first rise of its speed, less its mean drift.
  TimeCourse swings() const;

  /// Whether the samples are too far apart to follow it.
  bool is_ragged() const;

  /// From when it stays within this share of its peak from its last value.
  double settling_time(double share) const;

  /// When it first jumps after the start-up, which is its first rise.
  std::optional<double> first_jump() const;

  /// The longest lag over which, after the start-up and apart from jumps, its second difference
  /// plus `friction` x lag x its first stays within this share of its peak. None if any will do.
  std::optional<double> smooth_lag(double share, double friction) const;

 private:
  TimeCourse with_values(std::vector<double> values) const;
  std::size_t end_of_start_up() const;
  bool jumps_after(std::size_t sample) const;

  double interval_;
  std::vector<double> values_;
  io::Range range_;
};

}  // namespace lbm::solver
