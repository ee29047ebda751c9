#pragma once

#include <algorithm>
#include <cstdint>

#include "codegen/physics.hpp"
#include "comm/decomposition.hpp"
#include "io/case/case.hpp"
#include "solver/setup/time_step.hpp"
#include "solver/setup/units.hpp"

namespace lbm::solver {

/// What a checkpoint settles where the case does not.
struct Inheritance {
  std::optional<double> time_step;
  std::optional<double> pressure_level;
  std::optional<double> force_level;
  std::optional<double> magic;
  std::optional<bool> has_central_walls;

  /// A scalar beyond the list's end is held from its typical initial value.
  std::optional<std::vector<double>> scalar_offsets;
};

/// A case in lattice units, cut into blocks. It is the same on every rank.
struct Problem {
  io::Case setup;
  Units units;
  codegen::Physics physics;
  comm::Decomposition decomposition;
  std::int64_t last_step = 0;
  Drive drive;
  std::vector<StepLimit> step_limits;
  bool keeps_time_step = false;    ///< Of a checkpoint.
  bool has_central_walls = false;  ///< Ginzburg's rule on bodies, and not Bouzidi's.
  std::int64_t settled_step = 0;   ///< With run.steady: from here on no time factor changes.

  /// Whether a time factor goes on changing after the start-up.
  bool drive_varies() const {
    return std::ranges::any_of(
        step_limits, [](const StepLimit& limit) { return limit.key.ends_with("time_factor"); });
  }

  /// The expected speed over the viscosity, for one cell; 0 if no speed is known.
  double cell_reynolds() const {
    return drive.expected_speed * units.length / setup.fluid->viscosity;
  }

  /// The lattice whose links the geometry cuts: the flow's, or with no fluid the scalars'.
  const codegen::Lattice& link_lattice() const {
    return physics.flow ? codegen::lattice_named(physics.flow->lattice)
                        : codegen::scalar_lattice(physics.dimensions);
  }
};

/// Does not communicate. Throws InputError.
Problem make_problem(io::Case given, int ranks, const Inheritance& inherited = {});

}  // namespace lbm::solver
