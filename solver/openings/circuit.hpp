#pragma once

#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// The case's Windkessels by themselves, in a level's lattice units, with pressures as densities.
///
/// Where they are the only outlets, the inflow fixes what they would do if the fluid between them
/// had no friction. That is worked out here. The lattice bears only the difference from it, and not
/// a pulse of pressure that would compress it by a tenth or more.
class Circuit {
 public:
  /// By a backward step of Euler's, the compliance's pressure becomes `keep` of itself plus `gain`
  /// times the flow. The outlet's is that plus the proximal drop, or `keep` of the old one plus
  /// `resistance` times the flow.
  struct Outlet {
    int surface = 0;
    double keep = 0;
    double gain = 0;
    double resistance = 0;
    double distal = 0;  ///< The pressure beyond it.
    double base = 0;    ///< What the lattice holds when the outlet does as foreseen here.

    // As foreseen here. Both are 0 if the pressure does not float.
    double stored = 0;  ///< In the compliance, above `distal`.
    double flow = 0;    ///< In the last step.
  };

  /// At step 0. The walls must outlive it.
  Circuit(const Problem& problem, const Walls& walls);

  const std::vector<Outlet>& outlets() const { return outlets_; }
  std::int64_t step() const { return step_; }

  /// What the true pressure exceeded the lattice's by, in the last step.
  double lift() const { return lift_; }

  /// Goes on from this step with these pressures in the compliances, above their distal ones.
  /// Returns the part of each that is not foreseen here.
  std::vector<double> set(std::int64_t step, std::vector<double> stored);

  /// The same, from the case's initial pressure.
  std::vector<double> start(std::int64_t step);

  void advance();

 private:
  const Problem* problem_;
  const Walls* walls_;
  std::vector<int> inlets_;
  std::vector<Outlet> outlets_;
  double initial_;
  double lift_ = 0;
  std::int64_t step_ = 0;
};

}  // namespace lbm::solver
