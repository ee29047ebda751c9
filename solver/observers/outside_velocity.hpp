#pragma once

#include <array>
#include <deque>
#include <vector>

#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// The present velocity just outside a block, which differences at its edge need: the neighbours'
/// cells, or a face's own velocity where the face sets it.
class OutsideVelocity {
 public:
  /// Collective: fetches the layer of cells round the block, if the cells of that region need it.
  OutsideVelocity(const RunView& run, const comm::Box& region);

  /// As LookOutside.
  Outside beyond(int side, const comm::Index3& cell) const;

 private:
  struct Layer {
    comm::Box cells;
    std::vector<double> values;
  };

  const RunView& run_;
  std::array<std::deque<Layer>, 6> ghosts_;  ///< One for each neighbour on that side.
};

}  // namespace lbm::solver
