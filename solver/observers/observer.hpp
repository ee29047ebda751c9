#pragma once

#include <functional>
#include <string>
#include <vector>

#include "solver/observers/diagnostics.hpp"
#include "solver/observers/run_files.hpp"
#include "solver/step/simulation.hpp"

namespace lbm::solver {

/// The parts of a run that observers work with. All of them outlive the observers. The
/// problem and the walls are those of one level, at first level 0.
struct RunView {
  const Problem& problem;
  const Walls& walls;
  const comm::World& world;
  Simulation& simulation;
  Diagnostics& diagnostics;
  RunFiles& files;
  std::function<void(const std::string&)> warn;  ///< Only the root's warnings are shown.

  const io::Case& setup() const { return problem.setup; }
  std::int64_t step() const { return simulation.step(); }
  Level& level() const { return simulation.level(problem.level()); }
  double time() const { return static_cast<double>(level().step()) * problem.units.time; }

  RunView at_level(int number) const {
    const Level& other = simulation.level(number);
    return {other.problem, other.walls, world, simulation, diagnostics, files, warn};
  }

  /// Of a view of level 0.
  std::vector<RunView> levels() const;
};

struct Observer {
  enum class Kind {
    sampler,  ///< Runs on its schedule alone, and writes nothing.
    rows,     ///< Cheap and frequent. For the kinds below, the state is checked first.
    monitor,
    file,        ///< Left out of the time loop's speed.
    checkpoint,  ///< Likewise; never at a run's first step, and also at an early stop.
  };

  Kind kind = Kind::rows;
  io::Schedule schedule;
  std::function<void()> observe;  ///< Collective.
};

// Each is collective, and announces its files.
Observer monitor_observer(const RunView& run, const io::Schedule& schedule);
Observer flux_observer(const RunView& run, const io::Schedule& schedule);
Observer force_observer(const RunView& run, const io::Schedule& schedule);
Observer probe_observer(const RunView& run, const io::ProbeOutput& probe);
Observer field_observer(const RunView& run, const io::FieldsOutput& output);
Observer surface_observer(const RunView& run, const io::SurfaceOutput& output);
Observer average_sampler(const RunView& run, const io::AveragesOutput& output);
Observer average_observer(const RunView& run, const io::AveragesOutput& output);
Observer checkpoint_observer(const RunView& run);

/// Collective. After a restart, takes the files that it dropped out of the time series.
void mend_indices(const RunView& run);

}  // namespace lbm::solver
