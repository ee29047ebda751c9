#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>

#include "codegen/physics.hpp"
#include "comm/cell_set.hpp"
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
  std::optional<bool> splits_forces;  ///< A run's tables keep their columns.
  std::optional<bool> has_means;

  /// A scalar beyond the list's end is held from its typical initial value.
  std::optional<std::vector<double>> scalar_offsets;
};

/// Which cells a level of a refined grid has. Each set but the first holds the one before it.
struct LevelCells {
  comm::CellSet region;  ///< Its own and those that finer levels cover.
  comm::CellSet owned;
  comm::CellSet valid;  ///< With the overlap: one layer under the finer level, which it steps too.
  comm::CellSet held;   ///< With the ghosts, which other levels fill.
};

/// With more layers round them, within the domain and around its periodic axes.
inline comm::CellSet grown_in(const io::Domain& grid, const comm::CellSet& cells, int layers) {
  return cells.grown(grid.dimensions, layers, layers).folded(grid.cells, grid.periodic);
}

comm::Box sponge_layer(const codegen::Sponge& sponge, const comm::Index3& domain_cells);

/// A case in lattice units, cut into blocks. It is the same on every rank. With refinement each
/// level is a problem with its own domain, units and blocks, and that of level 0 holds the others.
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
  std::shared_ptr<const LevelCells> cells;  ///< None until add_levels, and without refinement.
  std::vector<Problem> finer;

  int level() const { return setup.domain.level; }
  int levels() const { return 1 + static_cast<int>(finer.size()); }
  const Problem& at_level(int number) const { return number == 0 ? *this : finer.at(number - 1); }
  Problem& at_level(int number) { return number == 0 ? *this : finer.at(number - 1); }

  /// Whether the cell counts in sums and output.
  bool owns(const comm::Index3& cell) const { return !cells || cells->owned.contains(cell); }
  bool holds(const comm::Index3& cell) const { return !cells || cells->held.contains(cell); }

  /// A box round all that the level holds, whatever the ranks.
  comm::Box bounds() const {
    return cells && !cells->held.empty() ? cells->held.bounds() : comm::Box{{}, setup.domain.cells};
  }

  /// As shares of those of level 0.
  double cell_volume() const { return std::ldexp(1.0, -physics.dimensions * level()); }
  double face_area() const { return std::ldexp(cell_volume(), level()); }

  /// Whether the pressure is far from that of the lattice's density.
  bool has_high_pressure() const { return units.pressure_level != 0 || drive.pressure_floats; }

  double scalar_time(double diffusivity) const {
    return 0.5 + diffusivity / units.diffusivity() /
                     codegen::scalar_lattice(units.dimensions).sound_speed_squared;
  }

  /// Whether a time factor goes on changing after the start-up.
  bool drive_varies() const {
    return std::ranges::any_of(
        step_limits, [](const StepLimit& limit) { return limit.key.ends_with("time_factor"); });
  }

  /// The expected speed over the viscosity, for one cell; 0 if no speed is known.
  double cell_reynolds() const {
    return drive.expected_speed * units.length / setup.fluid->viscosity;
  }

  /// Whether a surface's values come from a fit, if only in part. Far beyond resolving its wall, a
  /// wall model needs none, and the pressure is the cut cell's own.
  bool fits_values_at(const io::Boundary& wall) const {
    return !wall.has_wall_model || cell_reynolds() < 500;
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
