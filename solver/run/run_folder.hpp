#pragma once

#include "solver/observers/observer.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/start.hpp"
#include "solver/run/summary.hpp"

// What a run does to its output folder, apart from its observers. All are collective.
namespace lbm::solver {

/// Throws if some rank cannot see the folder, and warns if it cannot be locked.
void check_folder(const io::Case& setup, const RunFiles& files, Console& console,
                  const comm::World& world);

/// What the audit found before a restart still holds of the results.
void repeat_findings(const RunFiles& files, Console& console);

/// Comes last before the first step, so that a run that cannot start leaves an earlier one alone.
void take_over_folder(const Request& request, const Start& start, const Plan& plan,
                      const RunView& run, Summary& summary, Console& console);

/// Writes the last summary, with the results and the report unless the run was stopped.
void close_folder(const RunView& run, const Overview& overview, Summary& summary,
                  const Console& console);

}  // namespace lbm::solver
