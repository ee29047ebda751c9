#pragma once

#include "solver/halo/halo.hpp"
#include "solver/step/links.hpp"
#include "solver/step/mirrors.hpp"

namespace lbm::solver {

/// The time step: mirrors and links, the block's shell, packing, its interior beside the exchange,
/// unpacking.
class Stepper {
 public:
  Stepper(Compute& compute, Block& block, const Problem& problem, const Mirrors& mirrors,
          Links& links, const std::vector<comm::HaloSide>& sides, const comm::World& world,
          bool profile);

  /// Fills the ghost cells of a state that was loaded.
  void refresh_halo();
  void advance(std::int64_t steps);
  PhaseSeconds phase_seconds() { return clock_.read(); }

 private:
  // NOLINTNEXTLINE(bugprone-exception-escape): opencl.hpp moves its handles this way.
  struct Launch {
    std::array<cl::Kernel, 2> kernels;  // By the state that they read.
    comm::Index3 groups{};
    int group_items = 1;
  };

  Launch launch_for(comm::Box box) const;
  void run(Launch& launch, PhaseClock::Phase phase);
  void step();

  Compute& compute_;
  Block& block_;
  const Problem& problem_;
  const Mirrors& mirrors_;
  Links& links_;
  comm::World world_;
  PhaseClock clock_;
  std::optional<Halo> halo_;
  std::vector<Launch> shell_;
  std::optional<Launch> interior_;
};

}  // namespace lbm::solver
