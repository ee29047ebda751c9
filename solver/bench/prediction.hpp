#pragma once

#include <array>
#include <cstdint>

#include "comm/copy_plan.hpp"
#include "solver/bench/request.hpp"

namespace lbm::solver {

/// What one rank sends in a step, by ways that a block's halos sent to itself do not take.
struct HaloTraffic {
  int messages = 0;  ///< To other nodes, as are the bytes.
  std::int64_t bytes = 0;
  std::int64_t linked_bytes = 0;  ///< Written into other GPUs of the node.
};

/// Those along which any two neighbours are on different nodes, when ranks fill the nodes in turn.
std::array<bool, 3> axes_leaving_nodes(const comm::Decomposition& cut, int gpus_per_node);

HaloTraffic halo_traffic(const comm::CopyPlan& plan, const std::array<bool, 3>& leaves_node,
                         std::optional<HaloKind> within_node);

/// A step among `ranks`, from the step and phases of one block that sends its halos to itself. The
/// link adds all its time, the network what the interior cannot hide beside the copies, and the
/// monitor a tree for its sums.
double predicted_step_seconds(double step_seconds, const PhaseSeconds& phases,
                              const HaloTraffic& traffic, const Network& network, int ranks);

/// The ranks along each axis that weak scaling takes: y and z as even as they can be, x uncut.
std::array<int, 3> weak_layout(int ranks, int dimensions);

}  // namespace lbm::solver
