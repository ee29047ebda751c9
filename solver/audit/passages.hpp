#pragma once

#include <optional>
#include <string>

#include "solver/audit/extremes.hpp"

// What the audit finds in the ways that a settled flow takes. Both are collective, and the same on
// any ranks.
namespace lbm::solver {

/// A stream that enters by a static pressure and leaves at no lower a one. Such an opening lets
/// fluid in at any speed, so the stream can feed itself.
std::optional<std::string> stray_stream_finding(const RunView& run);

/// The fastest flow, or nearly, in a stream of three cells or fewer.
std::optional<std::string> throat_finding(const RunView& run, const FlowExtremes& extremes);

}  // namespace lbm::solver
