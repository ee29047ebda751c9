#pragma once

#include "codegen/expression/routine.hpp"
#include "codegen/method.hpp"
#include "codegen/physics.hpp"

// What kernels compute in one cell. A state is the flow's populations or moments, then each
// scalar's populations. `source` holds Physics::source_fields, then the force's time factor, with
// conduction whether the cell is fluid, and then what a wall model adds to the relaxation time.
// `value` is the density less one, three components of velocity, then each scalar.
namespace lbm::codegen {

/// out[] and next_mean[] from in[], the state that has streamed in, source[], and for each sponge
/// pull[], memory[] and the mean[] of the density and of each component of velocity.
Routine derive_collision(const Physics& physics, Storage storage);

/// value[] from state[] and source[].
Routine derive_observation(const Physics& physics, Storage storage);

/// The state[] at equilibrium that is observed as value[], given source[].
Routine derive_equilibrium(const Physics& physics, Storage storage);

/// The flow's moments m[] from its populations f[].
Routine derive_projection(const FlowPhysics& flow);

/// The flow's populations f[] from its moments m[].
Routine derive_rebuilding(const FlowPhysics& flow);

/// From value[] and source[], the drive[]: the acceleration of the body force and buoyancy along
/// three axes, and then each scalar's source.
Routine derive_drives(const Physics& physics);

}  // namespace lbm::codegen
