#pragma once

#include <cstdint>

#include "io/case/case.hpp"

namespace lbm::solver {

/// When a schedule falls due. Simulated times count from step 0, and go to the first step that
/// reaches them.
class Timetable {
 public:
  Timetable(const io::Schedule& schedule, double time_step);

  /// The largest number there is, if no later step is known in advance.
  std::int64_t next_after(std::int64_t step) const;

  /// `seconds` are this invocation's, as all ranks agree on them.
  bool is_due(std::int64_t step, double seconds) const;

  /// Starts the next wall-clock interval.
  void mark_done(double seconds) { done_at_ = seconds; }

 private:
  double every_steps_ = 0;
  double every_seconds_ = 0;
  double done_at_ = 0;
};

}  // namespace lbm::solver
