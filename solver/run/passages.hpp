#pragma once

#include <optional>
#include <string>

#include "solver/observers/observer.hpp"

// What the audit finds in the ways that a settled flow takes. Both are collective, and the same on
// any ranks.
namespace lbm::solver {

/// A stream that enters and leaves through openings of one pressure. They let fluid in at any
/// speed, so it can feed itself.
std::optional<std::string> stray_stream_finding(const RunView& run);

/// The fastest flow, or nearly, in a gap of one or two cells.
std::optional<std::string> throat_finding(const RunView& run);

}  // namespace lbm::solver
