#include "solver/observers/timetable.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace lbm::solver {

Timetable::Timetable(const io::Schedule& schedule, double time_step) {
  using Unit = io::Schedule::Unit;
  if (schedule.unit == Unit::steps) every_steps_ = schedule.every;
  if (schedule.unit == Unit::time) every_steps_ = std::clamp(schedule.every / time_step, 1.0, 1e18);
  if (schedule.unit == Unit::minutes) every_seconds_ = schedule.every * 60;
}

std::int64_t Timetable::next_after(std::int64_t step) const {
  if (every_steps_ == 0) return std::numeric_limits<std::int64_t>::max();
  if (step < 0) return 0;
  // As for the run's end, a time that is a whole number of steps but for rounding takes no more.
  const auto step_of = [&](double count) {
    const double exact = count * every_steps_;
    return std::ceil(exact - std::min(1e-12 * exact, 0.5));
  };
  double count = std::floor(static_cast<double>(step) / every_steps_);
  while (step_of(count) <= static_cast<double>(step)) ++count;
  return std::llround(std::min(step_of(count), 9e18));
}

bool Timetable::is_due(std::int64_t step, double seconds) const {
  if (every_seconds_ > 0) return seconds - done_at_ >= every_seconds_;
  return next_after(step - 1) == step;
}

}  // namespace lbm::solver
