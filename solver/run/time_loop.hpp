#pragma once

#include <functional>
#include <vector>

#include "solver/observers/observer.hpp"
#include "solver/run/console.hpp"
#include "solver/run/start.hpp"
#include "solver/run/summary.hpp"

namespace lbm::solver {

/// How many steps to take before next looking for a signal, given how long some have taken.
std::int64_t next_batch(std::int64_t steps, double seconds);

/// Collective. Steps until the run is finished, steady, converged, stopped or diverged, and leaves
/// which, and why, in the summary. A run that resumes has had its outputs of the present step.
void run_time_loop(const RunView& run, const std::vector<Observer>& observers, const Start& start,
                   const std::function<int()>& take_signal, Summary& summary, Console& console);

}  // namespace lbm::solver
