#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// Values that are allowed but may spoil the result, each with its remedy. `wall_level` is
/// the coarsest that meets a wall.
std::vector<std::string> case_warnings(const Problem& problem, int wall_level,
                                       std::int64_t checkpoint_bytes);

/// The warning for a speed, in cells per step, at which compressibility spoils the flow.
std::optional<std::string> speed_warning(const Problem& problem, double speed);

/// A sentence, for a flow that oscillates or has diverged.
std::string stability_remedy(const Problem& problem);

/// The end of a sentence, from "set": a time step no longer than this that suits the case.
std::string shorter_step_remedy(const Problem& problem, double wanted);

}  // namespace lbm::solver
