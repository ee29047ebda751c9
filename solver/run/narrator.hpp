#pragma once

#include "solver/observers/observer.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/start.hpp"
#include "solver/run/summary.hpp"

namespace lbm::solver {

/// Tells the user what each stage of a run has settled, and keeps the overview for the report.
class Narrator {
 public:
  explicit Narrator(Console& console) : console_(console) {}

  void tell_plan(const Plan& plan, const Request& request, const Start& start);
  void tell_walls(const Problem& problem, const Walls& walls);
  void tell_halos(const HaloReport& report);

  /// Warns if the run was to become steady and has not, or has ended too soon for an output.
  void check_end(const RunView& run, const Summary& summary);

  /// For a run that has not diverged.
  void tell_end(const RunView& run, const Summary& summary);

  const Overview& overview() const { return overview_; }

 private:
  void tell_watched_columns(const RunView& run, const Summary& summary);
  void add(const Overview& rows, const std::vector<std::string>& warnings = {});

  Console& console_;
  Overview overview_;
};

}  // namespace lbm::solver
