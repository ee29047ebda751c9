#pragma once

#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// Sets what a uniform pressure does to each body on one level. Collective.
void add_ambient_forces(const Problem& problem, const comm::World& world, Walls& walls);

}  // namespace lbm::solver
