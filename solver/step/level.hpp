#pragma once

#include <optional>
#include <span>
#include <vector>

#include "solver/measure/observation.hpp"
#include "solver/measure/running_averages.hpp"
#include "solver/near_wall/surface_meter.hpp"
#include "solver/step/stepper.hpp"

namespace lbm::solver {

/// What a level's block needs from the other ranks and levels before it is made.
struct LevelPlans {
  std::vector<comm::Index3> sampled;  ///< The cells that other levels take samples of.
  LinkPlans links;
  SurfacePlan surfaces;
};

/// A rank's block of one level: its program, fields, links and clock. All is in that level's
/// lattice units and global cell indices. A grid that is not refined is one level.
class Level {
 public:
  /// Builds the kernels and takes the memory, and does not communicate. The first three must
  /// outlive it.
  static std::unique_ptr<Level> make(Context& context, const Problem& problem, const Walls& walls,
                                     const EngineOptions& options, const LevelPlans& plans,
                                     const comm::World& world);

  // What is read off the present state. None of it communicates.

  std::int64_t step() const { return block.step; }
  int values_per_cell() const { return block.spec().value_count(); }

  /// Whether read_quantities computes in double precision, or only in single.
  bool has_double() const { return block.spec().has_double; }

  /// Every stride-th cell of a box inside the block, from its low corner, x fastest, each with
  /// values_per_cell values.
  std::vector<double> read_cells(const comm::Box& box,
                                 const comm::Index3& stride = {1, 1, 1}) const;

  /// The same for single cells of the block.
  std::vector<double> read_points(std::span<const comm::Index3> cells) const;

  /// The same, but NaN where a moving body is.
  std::vector<double> read_fluid_points(std::span<const comm::Index3> cells) const;

  /// For points of a grid that lie in the block, in the case's units. Only with `look_outside` are
  /// there those that need the velocity's gradient.
  QuantityBytes read_quantities(std::span<const Quantity> wanted, const comm::SampleGrid& grid,
                                const comm::Box& points, const LookOutside& look_outside = {});

  /// The same for the averages' grid, or on a refined grid for the level's own cells: means of the
  /// values, and the Reynolds stresses.
  QuantityBytes read_averages(std::span<const Quantity> wanted, const comm::Box& points);

  /// Collective. Has `surfaces` measure the present state.
  SurfaceMeter& measure_surfaces();

  /// Collective. The present values at Walls::measured, or their means.
  std::vector<double> read_surfaces(bool means);

  /// At Walls::modelled.
  std::vector<double> read_friction_velocities() const;

  // Simulation's part.

  /// Collective. `load` gives the state of this step, and does not communicate.
  void start(std::int64_t first_step, const io::Snapshot* same_run,
             const std::function<void()>& load);

  /// Collective.
  io::Snapshot snapshot();

  const Problem& problem;
  const Walls& walls;
  Program program;
  Block block;
  Mirrors mirrors;
  Links links;
  MovingBodies moving;
  Stepper stepper;
  Observation observation;
  QuantityOutput quantities;
  std::optional<RunningAverages> averages;
  std::optional<SurfaceMeter> surfaces;

 private:
  Level(Context& context, const Problem& problem, const Walls& walls, const comm::World& world,
        const codegen::KernelSpec& spec, const LinkTables& link_tables,
        const FlagTables& flag_tables, const LevelPlans& plans);

  template <typename Work>
  auto run(Work work) const {
    return on_device(block.context.device(), work);
  }

  void restore_memories(const io::Snapshot& snapshot);

  comm::World world_;
};

}  // namespace lbm::solver
