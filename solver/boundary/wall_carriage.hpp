#pragma once

#include "solver/boundary/rules.hpp"

namespace lbm::solver {

/// A sliding wall drives fluid in and out through the steps of its staircase, and a scalar must go
/// with it or pile up. This is the share of its cell's scalar that a link along an axis brings in
/// a step, before the time factor. The surface's feedback repays the net gain.
double carried_by_wall(const Problem& problem, const io::Boundary& wall, const Crossing& crossing,
                       std::size_t scalar);

}  // namespace lbm::solver
