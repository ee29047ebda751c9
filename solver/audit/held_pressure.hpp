#pragma once

#include <optional>
#include <string>

#include "solver/audit/extremes.hpp"

namespace lbm::solver {

/// An opening on a face whose mean pressure is not the wanted one. Its rule copies the
/// velocity of the cell before it, and where that changes along the normal the pressure gives way.
/// Collective, and the same on any ranks.
std::optional<std::string> missed_pressure_finding(const RunView& run,
                                                   const FlowExtremes& extremes);

}  // namespace lbm::solver
