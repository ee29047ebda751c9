#pragma once

#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// Collective. Changes the rules of each `velocity` boundary that at some time draws fluid out.
///
/// Bounce-back there returns sound, and momentum that alternates from cell to cell, stronger than
/// they came. The new rules damp both. What they leak is repaid, as a wall's leak is.
void steady_suction(const Problem& problem, const comm::World& world, Walls& walls);

}  // namespace lbm::solver
