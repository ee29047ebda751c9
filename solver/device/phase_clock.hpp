#pragma once

#include <deque>

#include "solver/device/context.hpp"
#include "solver/device/phase_seconds.hpp"

namespace lbm::solver {

/// Adds up the device's own time stamps by phase.
class PhaseClock {
 public:
  using Phase = double PhaseSeconds::*;

  explicit PhaseClock(bool is_on) : is_on_(is_on) {}

  /// The event to give to a command; null if the clock is off.
  cl::Event* time(Phase phase);

  /// For a command that has an event anyway.
  void add(Phase phase, const cl::Event& event);

  /// The next command in the compute queue may have had to wait for the halos.
  void expect_wait() { next_has_waited_ = true; }

  /// Waits for the commands timed so far.
  PhaseSeconds read();

 private:
  struct Timed {
    Phase phase;
    bool has_waited;
    cl::Event event;
  };

  bool is_on_;
  bool next_has_waited_ = false;
  cl_ulong last_end_ = 0;
  std::deque<Timed> pending_;
  PhaseSeconds seconds_;
};

}  // namespace lbm::solver
