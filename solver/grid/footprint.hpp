#pragma once

#include "solver/boundary/walls.hpp"
#include "solver/grid/options.hpp"

namespace lbm::solver {

/// What a rank will need, without allocating it. In a dense layout, the lists for the bodies'
/// links come on top.
struct Footprint {
  std::int64_t device_bytes = 0;
  std::int64_t checkpoint_bytes = 0;  ///< For all ranks together.
  int bytes_per_update = 0;           ///< What the bulk kernel reads and writes for a cell.
};

/// A packed layout is sized by the options' share of fluid, or exactly by the rank's walls.
Footprint footprint(const Problem& problem, int rank, const Device& device,
                    const EngineOptions& options, const Walls* walls = nullptr);

/// The larger need of two ranks of an even cut: the first, whose block is the largest, and the one
/// with the most points to average.
Footprint largest_footprint(const Problem& problem, const Device& device,
                            const EngineOptions& options);

}  // namespace lbm::solver
