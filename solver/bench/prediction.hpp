#pragma once

#include <array>
#include <cstdint>

#include "solver/bench/request.hpp"

namespace lbm::solver {

/// What one rank sends in a step.
struct HaloTraffic {
  int messages = 0;
  std::int64_t bytes = 0;
};

/// Of a problem that is one block, with a neighbour on both sides of each periodic axis.
HaloTraffic halo_traffic(const Problem& block, codegen::Storage storage);

/// A step among `ranks`, from the step and phases of one block that sends its halos to itself. The
/// network adds what the interior cannot hide beside the copies, and a tree for the monitor's sums.
double predicted_step_seconds(double step_seconds, const PhaseSeconds& phases,
                              const HaloTraffic& traffic, const Network& network, int ranks);

/// The ranks along each axis that weak scaling takes: y and z as even as they can be, x uncut.
std::array<int, 3> weak_layout(int ranks, int dimensions);

}  // namespace lbm::solver
