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
  struct Face {
    cl::Buffer images;
    std::array<Kernel, 2> kernels;
    std::int64_t cells = 0;
  };

  const Block& block_;
  std::vector<Face> faces_;
};

}  // namespace lbm::solver
