#include "solver/bench/prediction.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::solver {

std::array<bool, 3> axes_leaving_nodes(const comm::Decomposition& cut, int gpus_per_node) {
  std::array<bool, 3> leaves{};
  for (int rank = 0; rank < cut.rank_count(); ++rank) {
    for (int axis = 0; axis < 3; ++axis) {
      comm::Index3 beyond = cut.block(rank).low;
      beyond[axis] = cut.block(rank).high[axis];
      if (beyond[axis] == cut.cells[axis] && !cut.periodic[axis]) continue;
      beyond[axis] %= cut.cells[axis];
      const int next = cut.owner(beyond);
      if (next / gpus_per_node != rank / gpus_per_node) leaves[axis] = true;
    }
  }
  return leaves;
}

HaloTraffic halo_traffic(const comm::CopyPlan& plan, const std::array<bool, 3>& leaves_node,
                         std::optional<HaloKind> within_node) {
  HaloTraffic traffic;
  for (const comm::Route& route : plan.routes) {
    const std::int64_t bytes = route.sent.values() * plan.value_bytes;
    if (route.crosses(leaves_node)) {
      ++traffic.messages;
      traffic.bytes += bytes;
    } else if (within_node == HaloKind::device) {
      traffic.linked_bytes += bytes;
    }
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
  const double linked = 1e-9 * static_cast<double>(traffic.linked_bytes) / network.link_gb_per_s;
  return step_seconds + linked + std::max(0.0, transit - slack) + sums;
}

std::array<int, 3> weak_layout(int ranks, int dimensions) {
  if (dimensions == 2) return {1, ranks, 1};
  auto along_y = static_cast<int>(std::sqrt(ranks));
  while (ranks % along_y != 0) --along_y;
  return {1, along_y, ranks / along_y};
}

}  // namespace lbm::solver
