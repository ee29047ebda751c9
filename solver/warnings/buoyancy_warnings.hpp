#pragma once

#include <string>
#include <vector>

#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// For each scalar whose initial field is so far from its buoyancy's reference that the time step
/// cannot carry the force.
void check_buoyancy(const Problem& problem, std::vector<std::string>& warnings);

}  // namespace lbm::solver
