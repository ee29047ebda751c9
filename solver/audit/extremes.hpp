#pragma once

#include <cmath>
#include <vector>

#include "comm/sample_grid.hpp"
#include "solver/observers/observer.hpp"

namespace lbm::solver {

struct Extreme {
  double size = 0;  ///< In lattice units.
  comm::Index3 cell{};
  int level = 0;

  void offer(const Extreme& other) {
    if (other.size > size) *this = other;
  }
};

std::string place_in_words(const RunView& run, const Extreme& extreme);

/// Collective, for the level of the view. Of equal ones, the first in the grid's order.
Extreme largest_on_any_rank(const Extreme& own, const RunView& run);

/// Thins out scattered cells to those that are cheap to read, the same on any number of ranks.
class CellSample {
 public:
  static constexpr std::int64_t most_cells = 1 << 17;

  /// Collective. `count` is the number of this rank's.
  CellSample(const RunView& run, std::int64_t count);

  bool takes(const comm::Index3& cell) const { return domain_.index_of(cell) % stride_ == 0; }
  std::int64_t stride() const { return stride_; }

 private:
  comm::Box domain_;
  std::int64_t stride_;
};

/// The flow's values at all the points of a small grid, on every rank. A solid cell reads 0.
class SharedFlow {
 public:
  /// Collective.
  SharedFlow(const RunView& run, const comm::SampleGrid& grid);

  /// In the order of CellValue, up to the scalars.
  const double* at(const comm::Index3& point) const {
    return &values_[points_.index_of(point) * CellValue::scalars];
  }

 private:
  comm::Box points_;
  std::vector<double> values_;
};

struct FlowExtremes {
  Extreme speed;
  Extreme density;                   ///< Of its excess, of either sign.
  double lowest_density = INFINITY;  ///< Of the fluid's excess.
  double highest_density = -INFINITY;

  /// The least of four successive differences of a velocity component that alternate in sign.
  Extreme oscillation;
};

/// Collective. Along the lines of cells in each direction: all of them on a small grid, and a fixed
/// sample on a large one, so that it is cheap and the same on any number of ranks.
FlowExtremes find_extremes(const RunView& run);

}  // namespace lbm::solver
