#pragma once

#include "solver/device/phase_clock.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// Fills the ghost cells beyond each face for which `is_mirror` holds.
class Mirrors {
 public:
  Mirrors(const Block& block, const Problem& problem);

  void fill(PhaseClock& clock) const;

 private:
  const Block& block_;
  cl::Buffer faces_;
  cl::Buffer images_;
  std::array<Kernel, 2> kernels_;  ///< By state.
  std::int64_t cells_ = 0;
};

}  // namespace lbm::solver
