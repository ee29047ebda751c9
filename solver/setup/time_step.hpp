#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "solver/setup/drive.hpp"

namespace lbm::solver {

/// Something that a long time step spoils. Each number is a time step.
struct StepLimit {
  std::string key;
  std::string purpose;   ///< Of a shorter step, for the overview.
  double working = 0;    ///< Keeps its error small.
  double tolerated = 0;  ///< Beyond this, a step that the solver may choose is shortened.
  double warned = 0;     ///< Beyond this, any other is warned of.
  std::function<std::string(double time_step)> harm;
};

/// The step that method.lattice_velocity or method.relaxation_time gives, or their default.
double usual_time_step(const io::Case& setup);

/// Jumps in a drive, which no time step follows, go to the case's warnings.
std::vector<StepLimit> step_limits(io::Case& setup, const Drive& drive, double end);

/// Shortens the usual step where the user has left it open and a limit asks for that, or takes that
/// of a checkpoint. The resolved case records it.
double settle_time_step(io::Case& setup, const std::vector<StepLimit>& limits,
                        std::optional<double> inherited);

/// The setting for a time step no longer than `wanted`, such as "method.lattice_velocity: 0.02 (a
/// time step of 0.001)".
std::string time_step_setting(const io::Case& setup, double wanted);

}  // namespace lbm::solver
