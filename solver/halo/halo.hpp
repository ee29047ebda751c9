#pragma once

#include "solver/grid/options.hpp"
#include "solver/halo/halo_report.hpp"
#include "solver/halo/transport.hpp"

namespace lbm::solver {

/// Brings a state's ghost cells from the neighbours: by MPI from other nodes, and within the node
/// by a transport that has passed its self-test.
class Halo {
 public:
  /// Collective. The self-tests overwrite the block's state.
  Halo(const TransportSite& site, const comm::CopyPlan& plan, const EngineOptions& options);

  /// Kernels enqueued between these two run while the halos travel.
  void start(int state);

  /// Returns once the unpacking is enqueued.
  void finish(int state);

  const HaloReport& report() const { return report_; }
  std::int64_t device_bytes() const;

 private:
  void adopt(std::unique_ptr<Transport> transport, const comm::CopyPlan& plan);

  const Context& context_;
  std::vector<std::unique_ptr<Transport>> transports_;
  std::vector<Transport*> in_use_;  ///< Those that have routes on this rank, the slowest first.
  HaloReport report_;
};

}  // namespace lbm::solver
