#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "solver/step/sub_cycle.hpp"

namespace lbm::solver {

/// One rank's share of a running problem, with all its levels. Steps and sums are in the lattice
/// units of level 0. Results have the same bits on any number of ranks. Calls are collective unless
/// they say otherwise.
class Simulation {
 public:
  /// Builds the kernels and takes the memory. `problem` and `walls` must outlive it.
  /// `initialise`, `restore` or `regrid` comes next.
  Simulation(const Problem& problem, const Walls& walls, const Device& device,
             const EngineOptions& options, const comm::World& world);
  ~Simulation();

  /// Step 0: the equilibrium of the case's initial fields.
  void initialise();

  /// The state, to be read before the next step is taken. Its arrays are "populations" or
  /// "moments", "scalars/N", and what the residual, sponges and averages remember.
  io::Snapshot snapshot();

  /// Takes a state of any precision and storage. With `same_run` false only the lattices' state
  /// and the step are taken, and a scalar that the snapshot lacks starts from its initial field.
  void restore(const io::Snapshot& snapshot, bool same_run);

  /// Takes the step, and the fields of another grid of the same domain by interpolation.
  void regrid(const io::Snapshot& snapshot);

  /// Goes on from a state that `change` has altered on each level, without communicating.
  void alter(const std::function<void(Level&)>& change);

  /// May return before the device is done; any call that reads a result waits for it. With
  /// `forces_follow`, the last step does some of the work of surface_totals, for the same bits.
  void advance(std::int64_t steps, bool forces_follow = false);

  /// One step.
  void advance_watched(const StepWatcher& watch);

  /// Waits for the device. Not collective.
  void finish();

  std::int64_t step() const { return levels_.front()->step(); }
  Level& level(int number) { return *levels_.at(number); }
  Totals totals();

  /// In the order of Walls::surfaces; zero for those left out.
  std::vector<SurfaceTotals> surface_totals(SurfaceSet chosen = SurfaceSet::all);

  /// Likewise the friction's part of their forces; zero unless the case splits those.
  std::vector<io::Vector3> frictions();

  /// In the order of Case::moving_bodies. Not collective.
  std::vector<MovingTotals> moving_totals() const;

  /// For each surface. Needs output.monitor.means, and a fluid.
  std::vector<OpeningTotals> opening_totals();

  /// In the case's units. The outlet's is that of the step whose totals were last taken.
  struct WindkesselPressures {
    double compliance = 0;
    double outlet = 0;
  };

  /// By surface.
  std::map<int, WindkesselPressures> windkessel_pressures();

  /// The fields' relative L2 change on a fixed subsample since the state was last remembered, the
  /// largest among the velocity and the scalars. Step 0 or a foreign state is remembered at once.
  double change(bool remember);

  /// Adds the present state to the running averages. Needs output.averages.
  void sample_averages();
  std::int64_t average_samples() const;
  std::array<std::int64_t, 2> average_steps() const;  ///< Of the first sample and the last.

  std::int64_t device_bytes() const;

  /// The transport is the finest level's.
  HaloReport halo_report() const;
  PhaseSeconds phase_seconds();

  /// The step kernel's registers and spills, where the device's compiler tells.
  std::string compiler_report() const;

 private:
  /// From another run, if it had as many.
  void inherit_windkessels(const io::Snapshot& snapshot);

  template <typename Work>
  auto run(Work work) const {
    return on_device(context_->device(), work);
  }

  void start(std::int64_t first_step, const io::Snapshot* same_run,
             const std::function<void(Level&)>& load);

  comm::World world_;
  std::optional<Context> context_;
  Levels levels_;
  std::optional<SubCycle> sub_cycle_;  ///< On a refined grid.
};

}  // namespace lbm::solver
