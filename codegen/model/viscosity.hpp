#pragma once

#include "codegen/model/derivation.hpp"
#include "codegen/physics.hpp"

// The fluid's own relaxation time, without what turbulence adds to it.
namespace lbm::codegen {

Expression molecular_time_at(Derivation& steps, const FlowPhysics& flow,
                             const Expression& shear_rate);

/// From the product of the shear rate and the whole relaxation time, as ShearLaw::shear_rate_from.
Expression molecular_time_from(Derivation& steps, const FlowPhysics& flow,
                               const Expression& product);

/// From shear_rate[0] to viscosity[0], with Smagorinsky's.
Routine derive_viscosity(const FlowPhysics& flow);

}  // namespace lbm::codegen
