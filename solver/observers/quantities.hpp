#pragma once

#include <optional>
#include <string>
#include <vector>

#include "solver/observers/gradient.hpp"
#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// Every stride-th cell of a region, from its low corner. These points are counted from 0.
struct SampleGrid {
  comm::Box region;
  comm::Index3 stride{1, 1, 1};

  comm::Box points() const { return points_in(region); }
  comm::Box points_in(const comm::Box& cells) const;
  comm::Index3 cell_of(const comm::Index3& point) const;
};

/// For a name in output.fields.quantities or output.images.quantity.
int components_of(const std::string& quantity);

/// Reads quantities of the present state at a grid's points, in the case's units.
class QuantityReader {
 public:
  /// Collective.
  QuantityReader(const RunView& run, const std::vector<std::string>& quantities,
                 const SampleGrid& grid);

  /// How many points to read at a time, for little host memory.
  std::int64_t piece() const;

  /// For each point the quantities' components and then a flag: 0 in the fluid, and 1 in a solid,
  /// where the rest are 0. The points lie in the rank's block.
  std::vector<double> read(const comm::Box& points);

 private:
  /// A cell's own values, and after them these.
  enum Derived { speed, q_criterion, vorticity, derived_count = vorticity + 3 };

  const RunView& run_;
  SampleGrid grid_;
  std::vector<int> picks_;
  std::optional<GradientFinder> gradients_;
};

}  // namespace lbm::solver
