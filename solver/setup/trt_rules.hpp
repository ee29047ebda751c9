#pragma once

#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// Sets TRT's magic parameter and its rule on bodies, once the problem has its time step.
void choose_trt_rules(Problem& problem, const Inheritance& inherited);

}  // namespace lbm::solver
