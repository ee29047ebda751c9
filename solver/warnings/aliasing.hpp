#pragma once

#include <string>
#include <vector>

#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// Warns of a table whose rows are too far apart to follow a time factor.
void check_aliasing(const Problem& problem, std::vector<std::string>& warnings);

}  // namespace lbm::solver
