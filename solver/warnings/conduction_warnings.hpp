#pragma once

#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// Of bodies that conduct too slowly for the precision or the run, or too fast for the time step.
void check_conduction(const Problem& problem, std::vector<std::string>& warnings);

}  // namespace lbm::solver
