#pragma once

#include <memory>

#include "comm/copy_plan.hpp"
#include "comm/world.hpp"
#include "solver/device/phase_clock.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// Carries out a plan, round after round: `start`, `send`, `finish`. Kernels enqueued after `start`
/// run while the values travel. A plan with no routes needs no rounds.
///
/// Where a peer writes or reads memory of ours there are two copies of it, used in turn. Every
/// route goes both ways, so a peer can be no more than one round ahead.
class Transport {
 public:
  virtual ~Transport() = default;

  /// Enqueues the packing of a state. Does not communicate.
  virtual void start(int state) = 0;

  /// Waits for our own values to leave the device's queue, but for no peer.
  virtual void send() = 0;

  /// Waits for the peers' values, and enqueues their unpacking.
  virtual void finish(int state) = 0;

  virtual std::int64_t device_bytes() const = 0;
};

/// What transports work with. All of it outlives them.
struct TransportSite {
  const Block& block;
  PhaseClock& clock;
  comm::World world;

  /// World::together for work on the device.
  void together(const std::function<void()>& work) const {
    together_on(block.context.device(), world, work);
  }
};

// Each is collective, as is the end of what it makes, and throws a SharedFailure if it cannot work.
// The last two need every peer to be on the rank's node.
std::unique_ptr<Transport> make_mpi_transport(const TransportSite& site,
                                              const comm::CopyPlan& plan);
std::unique_ptr<Transport> make_shared_transport(const TransportSite& site,
                                                 const comm::CopyPlan& plan);
std::unique_ptr<Transport> make_device_transport(const TransportSite& site,
                                                 const comm::CopyPlan& plan);

}  // namespace lbm::solver
