#pragma once

#include "io/case/case.hpp"

namespace lbm::solver {

/// Measures each inlet that has a flow rate, and gives it the velocity that delivers about that;
/// the walls make it exact. A uniform inlet on a body gets only its speed, since it blows along its
/// normal. Their speeds count towards method.max_velocity. Does not communicate.
void shape_flow_rates(io::Case& setup);

}  // namespace lbm::solver
