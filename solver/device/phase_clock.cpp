#include "solver/device/phase_clock.hpp"

#include <utility>

namespace lbm::solver {

cl::Event* PhaseClock::time(Phase phase) {
  if (!is_on_) return nullptr;
  pending_.push_back({phase, std::exchange(next_has_waited_, false), {}});
  return &pending_.back().event;
}

void PhaseClock::add(Phase phase, const cl::Event& event) {
  if (is_on_) *time(phase) = event;
}

PhaseSeconds PhaseClock::read() {
  for (const Timed& timed : pending_) {
    // A kernel with no items was never enqueued.
    if (timed.event() == nullptr) continue;
    timed.event.wait();
    const cl_ulong start = timed.event.getProfilingInfo<CL_PROFILING_COMMAND_START>();
    const cl_ulong end = timed.event.getProfilingInfo<CL_PROFILING_COMMAND_END>();
    seconds_.*timed.phase += 1e-9 * static_cast<double>(end - start);
    if (timed.has_waited && last_end_ != 0 && start > last_end_) {
      seconds_.waiting += 1e-9 * static_cast<double>(start - last_end_);
    }
    if (timed.phase != &PhaseSeconds::copies) last_end_ = end;
  }
  pending_.clear();
  return seconds_;
}

}  // namespace lbm::solver
