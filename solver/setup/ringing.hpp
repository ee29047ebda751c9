#pragma once

#include "solver/setup/time_step.hpp"

namespace lbm::solver {

/// For each drive that varies, the time step at which the lattice's sound keeps up with it. What
/// rings at any step goes into the case's warnings.
void add_ringing_limits(io::Case& setup, const Drive& drive, double end,
                        std::vector<StepLimit>& limits);

}  // namespace lbm::solver
