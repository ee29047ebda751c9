#include "solver/bench/prediction.hpp"

#include <algorithm>
#include <cmath>

#include "comm/halo_plan.hpp"

namespace lbm::solver {
namespace {

std::int64_t populations_crossing(const codegen::Lattice& lattice, const comm::Offset& side) {
  return std::count_if(lattice.velocities.begin(), lattice.velocities.end(), [&](const auto& c) {
    return (side[0] == 0 || c[0] == side[0]) && (side[1] == 0 || c[1] == side[1]) &&
           (side[2] == 0 || c[2] == side[2]);
  });
}

}  // namespace

HaloTraffic halo_traffic(const Problem& block, codegen::Storage storage) {
  const codegen::Physics& physics = block.physics;
  const int moments = (physics.dimensions + 1) * (physics.dimensions + 2) / 2;
  HaloTraffic traffic;
  for (const comm::HaloSide& side :
       comm::plan_halo(block.decomposition, 0, block.decomposition.periodic)) {
    std::int64_t values =
        physics.flow ? populations_crossing(block.link_lattice(), side.direction) : 0;
    if (values > 0 && storage == codegen::Storage::moments) values = moments;
    values += static_cast<std::int64_t>(physics.scalars.size()) *
              populations_crossing(codegen::scalar_lattice(physics.dimensions), side.direction);
    if (values > 0) ++traffic.messages;
    traffic.bytes += values * side.send.volume() * stored_bytes(block.setup.method.precision);
  }
  return traffic;
}

double predicted_step_seconds(double step_seconds, const PhaseSeconds& phases,
                              const HaloTraffic& traffic, const Network& network, int ranks) {
  const double latency = 1e-6 * network.latency_us;
  const double transit =
      traffic.messages * latency + 1e-9 * static_cast<double>(traffic.bytes) / network.gb_per_s;
  const double slack = std::max(0.0, phases.interior - phases.copies);
  const double sums = 2 * std::ceil(std::log2(ranks)) * latency / steps_per_monitor;
  return step_seconds + std::max(0.0, transit - slack) + sums;
}

std::array<int, 3> weak_layout(int ranks, int dimensions) {
  if (dimensions == 2) return {1, ranks, 1};
  auto along_y = static_cast<int>(std::sqrt(ranks));
  while (ranks % along_y != 0) --along_y;
  return {1, along_y, ranks / along_y};
}

}  // namespace lbm::solver
