#pragma once

#include "codegen/model/collision.hpp"
#include "codegen/model/scalar.hpp"
#include "codegen/physics.hpp"

// A cell's state as expressions, for the routines that read one or write one.
namespace lbm::codegen {

const SymbolicLattice& symbolic_scalar_lattice(const Physics& physics);

void append(Expressions& list, const Expressions& more);

/// The populations that a collision's closure gives to the moments up to second order.
Expressions rebuild(Derivation& steps, const FlowPhysics& flow, const Moments& moments);
Expressions as_stored(Derivation& steps, const Physics& physics, Storage storage,
                      const Moments& moments);

Moments equilibrium_moments(Derivation& steps, int dimensions, const Expression& density_excess,
                            const Expressions& velocity);

struct Sources {
  Expressions scalars;
  Expressions body_force;
  Expression wall_time;     ///< The least that turbulence adds to the relaxation time.
  Expression in_fluid = 1;  ///< 0 in a body that conducts.
  Expressions solid_times;  ///< For each scalar; 0 in the fluid.
};

Sources read_sources(Derivation& steps, const Physics& physics);

/// The body force and Boussinesq's buoyancy.
Expressions acceleration_of(Derivation& steps, const Physics& physics, const Sources& sources,
                            const Expressions& scalars);

struct CellState {
  FlowCell flow;  ///< At first only its populations and moments are set.
  Expression inverse_density;
  Expressions drift;  ///< Momentum over density.
  Expressions acceleration;
  Sources sources;
  std::vector<ScalarCell> scalars;
  Expressions scalar_values;
};

/// From the inputs of this name. `source_share` is 1/2 before a collision and -1/2 after it.
CellState read_state(Derivation& steps, const Physics& physics, Storage storage,
                     const std::string& name, const Expression& source_share);

/// Sets the rest of the flow's cell, and returns what turbulence adds to its relaxation time.
Expression ready_for_collision(Derivation& steps, const Physics& physics, CellState& state);

/// A second-order moment's distance from equilibrium, half-way through the force's impulse.
Expression stress_of(Derivation& steps, const FlowCell& cell, const Exponents& k);

/// What turbulence adds to the scalars' relaxation times, from what it adds to the flow's.
Expression scalar_eddy_time(Derivation& steps, const Physics& physics, const Expression& eddy_time);
Expression scalar_relaxation_time(Derivation& steps, const Physics& physics, std::size_t scalar,
                                  const Expression& eddy_time, const Expressions& velocity);

}  // namespace lbm::codegen
