#pragma once

#include <functional>

#include "solver/openings/circuit.hpp"
#include "solver/openings/pressure_plan.hpp"

namespace lbm::solver {

/// The fitted pressures and Windkessels of a ReferenceSolver.
class ReferenceOpenings {
 public:
  /// At step 0. Collective. The arguments must outlive it.
  ReferenceOpenings(const Problem& problem, const Walls& walls, const comm::World& world);

  using Observe = std::function<std::vector<double>(const comm::Index3&)>;
  using Leaving = std::function<double(const FittedLink&)>;

  /// What comes back through each of Walls::fitted in the next step. Collective.
  std::vector<double> advance(const Observe& observe, const Leaving& leaving);

 private:
  std::vector<double> gather_samples(const Observe& observe) const;
  double returned(const FittedLink& link, std::size_t cell, const std::vector<double>& samples,
                  double leaving, double held) const;

  const Problem& problem_;
  const Walls& walls_;
  comm::World world_;
  PressurePlan plan_;
  Circuit circuit_;
  std::vector<double> stored_;  ///< In each compliance, beyond what the circuit foresees.
};

}  // namespace lbm::solver
