#pragma once

#include "solver/measure/readings.hpp"
#include "solver/measure/reduction.hpp"

namespace lbm::solver {

/// Takes the sums that give the openings' mean pressures and scalars.
class OpeningMeter {
 public:
  OpeningMeter(const Block& block, const Problem& problem, const Walls& walls,
               const LinkTables& tables);

  /// Collective. For each surface. `rules` are the arguments of every kernel that applies them.
  std::vector<OpeningTotals> totals(const comm::World& world, Arguments rules) const;

 private:
  OpeningMeter(const Block& block, const Problem& problem, const Grouping& links);

  std::ptrdiff_t scalars_;
  Reduction by_surface_;
  cl::Buffer order_, weights_;
};

}  // namespace lbm::solver
