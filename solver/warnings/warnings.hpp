#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solver/run/plan.hpp"

namespace lbm::solver {

/// Values that are allowed but may spoil the result, each with its remedy.
std::vector<std::string> warnings_about(const Plan& plan);

/// The warning for a speed, in cells per step, at which compressibility spoils the flow.
std::optional<std::string> speed_warning(const Problem& problem, double speed);

/// A sentence, for a flow that oscillates or has diverged.
std::string stability_remedy(const Problem& problem);

/// The end of a sentence, from "set": a time step no longer than this that suits the case.
std::string shorter_step_remedy(const Problem& problem, double wanted);

}  // namespace lbm::solver
