#pragma once

#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "comm/stopwatch.hpp"
#include "comm/world.hpp"
#include "solver/step/simulation.hpp"

namespace lbm::solver {

struct Sampling {
  int samples = 10;
  double seconds = 0.5;  ///< What one sample should last.
};

/// A run takes its totals this often unless its case says otherwise.
constexpr std::int64_t steps_per_monitor = 100;

constexpr std::array<std::pair<const char*, double PhaseSeconds::*>, 6> named_phases{
    {{"links", &PhaseSeconds::links},
     {"shell", &PhaseSeconds::shell},
     {"interior", &PhaseSeconds::interior},
     {"packing", &PhaseSeconds::packing},
     {"copies", &PhaseSeconds::copies},
     {"waiting", &PhaseSeconds::waiting}}};

double median(std::vector<double> values);

/// Each sample's seconds per step on the slowest rank, with the monitor's share. Throws a
/// SharedFailure if the flow breaks down. Collective.
std::vector<double> time_steps(Simulation& simulation, const Sampling& sampling,
                               const comm::World& world);

/// What the monitor takes for one row, on the slowest rank. Collective.
double time_monitor(Simulation& simulation, const comm::World& world);

/// Each phase's seconds per step, on the rank where it is longest. The simulation must profile.
/// Collective.
PhaseSeconds time_phases(Simulation& simulation, double seconds, const comm::World& world);

}  // namespace lbm::solver
