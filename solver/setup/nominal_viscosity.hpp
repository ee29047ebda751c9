#pragma once

#include "io/case/case.hpp"

namespace lbm::solver {

/// The viscosity that a fluid with a shear law is likely to have at the walls. It stands for the
/// fluid wherever one number must: in the time step, the Reynolds number and the warnings.
double nominal_viscosity(const io::Case& setup);

}  // namespace lbm::solver
