#pragma once

#include <cstdint>
#include <optional>

#include "solver/step/simulation.hpp"

namespace lbm::solver {

constexpr std::int64_t residual_steps = 1000;

/// The readings that both the time loop and the observers want. Calls are collective.
class Diagnostics {
 public:
  /// For a simulation that has its state. `resumed` is its checkpoint, if it goes on with that run.
  Diagnostics(Simulation& simulation, const io::Snapshot* resumed);

  /// Call it whenever steps have been taken, and at every multiple of residual_steps.
  void update();

  /// Reduced once for each step.
  const Totals& totals();

  /// The change over the last whole interval; before there is one, that since the start.
  double residual();

  /// The residual, if a whole interval has passed. Not collective.
  std::optional<double> settled_residual() const;

  void save(io::Snapshot& snapshot) const;

 private:
  Simulation& simulation_;
  std::optional<Totals> totals_;
  std::int64_t first_step_ = 0;
  std::optional<double> residual_;
};

/// The residual that a checkpoint carries, if a whole interval had passed.
std::optional<double> saved_residual(const io::Snapshot& snapshot);

}  // namespace lbm::solver
