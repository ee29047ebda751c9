#pragma once

#include "io/case/case.hpp"

namespace lbm::solver {

/// Finds each opening's end, closes it if it is a hole, and measures the formulas on it. Throws an
/// InputError.
void settle_openings(io::Case& setup);

/// That of the widest opening, if there is one.
std::optional<double> duct_diameter(const io::Case& setup);

}  // namespace lbm::solver
