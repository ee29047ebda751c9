#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "comm/world.hpp"
#include "solver/boundary/walls.hpp"
#include "solver/grid/footprint.hpp"
#include "solver/run/console.hpp"
#include "solver/run/signals.hpp"

namespace lbm::solver {

/// What a rank has been given to work with.
struct Hardware {
  DeviceChoice choice;
  std::optional<HaloKind> halo;  ///< If the user named one.
  int sleeping_ranks = 0;        ///< Beyond those that work.
  /// Also gives the signals that reach those.
  std::function<int()> take_signal = take_stop_signal;
};

/// A level of a refined grid.
struct LevelPlan {
  std::int64_t fluid_cells = 0;
  std::int64_t device_bytes = 0;  ///< Of the rank that needs most.
  double balance = 1;
};

/// How a rank will run a problem, settled before anything large is allocated.
struct Plan {
  const Problem& problem;
  DeviceChoice choice;
  EngineOptions options;
  std::string shape_source;
  Footprint footprint;  ///< Of the rank that needs most.
  std::string devices;  ///< Those of all ranks, in words.
  bool gpus_shared = false;
  int sleeping_ranks = 0;
  std::optional<double> balance;  ///< Of the fluid, if all of it was counted and not only sampled.
  std::vector<LevelPlan> levels;
  int wall_level = 0;  ///< The coarsest that meets a wall, or else the finest.
};

/// Collective. `saved` is the storage of the checkpoint that the run goes on from. With a packed
/// layout, the problem is cut anew by its fluid. With refinement it gets its levels.
Plan make_plan(Problem& problem, const Hardware& hardware, std::optional<codegen::Storage> saved,
               bool is_dry_run, const comm::World& world);

/// If the rank's device is too small: by how much, and which ranks or precision would do.
std::optional<std::string> memory_objection(const Plan& plan);

/// Collective. Throws that objection, if any rank has it.
void require_memory(const Plan& plan, const comm::World& world);

/// The same once the walls tell what a packed layout holds, if that was only sampled.
void require_memory(Plan plan, const Walls& walls, const comm::World& world);

/// What may spoil the result or the speed.
std::vector<std::string> warnings_about(const Plan& plan);

/// What was derived from the case.
Overview overview_of(const Plan& plan);

/// What each inlet on a face delivers.
Overview overview_of_inlets(const Problem& problem, const Walls& walls);

/// The same before any walls are built, for faces that are quickly traced. Does not communicate.
Overview overview_of_inlets(const Problem& problem);

}  // namespace lbm::solver
