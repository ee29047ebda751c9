#pragma once

#include <cstdint>
#include <vector>

#include "io/geometry/disjoint_sets.hpp"
#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// The sets of fluid cells that whole links join, across blocks and periodic faces. A region's
/// number is the same on all ranks of a run, but depends on how the grid is cut.
class FluidRegions {
 public:
  struct Extent {
    std::int64_t cells = 0;
    comm::Box bounds;
  };

  /// Collective.
  FluidRegions(const Problem& problem, const Walls& walls, const comm::World& world);

  /// Of a fluid cell, by its Box::index_of in the block.
  std::int64_t region_of(std::int64_t cell) const { return regions_[label_at(cell)]; }

  /// Collective.
  Extent extent_of(std::int64_t region, const comm::World& world) const;

 private:
  /// Fluid cells that follow each other along x.
  struct Run {
    std::int64_t first;
    std::uint32_t length;
    std::uint32_t label;
  };

  /// A link from a cell with this label to a cell of the receiving block.
  struct Reach {
    std::int64_t label;
    comm::Index3 cell;
  };
  using Reaches = std::vector<std::vector<Reach>>;

  Reaches label_block(const Problem& problem, const Walls& walls, io::DisjointSets& labels);
  std::uint32_t label_at(std::int64_t cell) const;

  comm::Box block_;
  std::vector<Run> runs_;
  std::vector<std::int64_t> regions_;  ///< For each label.
};

}  // namespace lbm::solver
