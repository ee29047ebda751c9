#pragma once

#include <cstdint>

#include "codegen/physics.hpp"
#include "comm/decomposition.hpp"
#include "io/case/case.hpp"
#include "solver/setup/units.hpp"

namespace lbm::solver {

/// A case in lattice units, cut into blocks. It is the same on every rank.
struct Problem {
  io::Case setup;
  Units units;
  codegen::Physics physics;
  comm::Decomposition decomposition;
  std::int64_t last_step = 0;

  /// The lattice whose links the geometry cuts: the flow's, or with no fluid the scalars'.
  const codegen::Lattice& link_lattice() const {
    return physics.flow ? codegen::lattice_named(physics.flow->lattice)
                        : codegen::scalar_lattice(physics.dimensions);
  }
};

/// Does not communicate. Throws InputError.
Problem make_problem(io::Case setup, int ranks);

}  // namespace lbm::solver
