#pragma once

#include "solver/boundary/rules.hpp"

// `link` has its cell, lattice, direction and medium, and bounces back so far.
namespace lbm::solver {

/// Where a link meets a surface that does not conduct the scalar.
Link scalar_rule(Link link, const Problem& problem, const Surface& surface,
                 const Crossing& crossing, std::size_t scalar);

/// Where it meets a medium that does.
ContactEnd contact_end(Link link, const Problem& problem, const Crossing& crossing,
                       std::size_t scalar);

double capacity_of(const io::Case& setup, int medium, std::size_t scalar);

}  // namespace lbm::solver
