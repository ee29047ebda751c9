#pragma once

#include <array>

#include "solver/boundary/solid_cells.hpp"
#include "solver/geometry/bodies.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// How much of a box is fluid, and how many walls it has. All are for each cell of the box.
struct FluidShare {
  /// The cells in those granules of 1, 2, 4, 8 and 16 cells along x that have any fluid.
  std::array<double, 5> by_granule{1, 1, 1, 1, 1};
  double wall_cells = 0;
  double listed_links = 0;  ///< To bodies other than resting staircases.

  double of_cells() const { return by_granule[0]; }
  double of_granules(int granule) const;
};

/// The counts behind a share.
struct FluidCounts {
  std::array<std::int64_t, 5> by_granule{};
  std::int64_t wall_cells = 0;
  std::int64_t listed_links = 0;

  /// Granules start at the box's low x.
  void add_fluid(const SolidCells& solid, const comm::Box& box);
  void add_walls(const io::Case& setup, const BlockBodies& bodies);
  void add(const FluidCounts& other);

  FluidShare share_of(std::int64_t cells) const;
};

/// From patches spread over the grid, so a grid of any size takes little time and memory. The same
/// on every rank. Does not communicate.
FluidShare sample_fluid_share(const Problem& problem);

}  // namespace lbm::solver
