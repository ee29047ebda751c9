#pragma once

#include <unordered_map>

#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// The solid cells and the cut links along the axes among some of a level's cells, on every rank.
class Obstacles {
 public:
  /// Collective. The cells are held by the level.
  Obstacles(const Problem& level, const Walls& walls, const comm::CellSet& cells,
            const comm::World& world);

  /// A bit for each side, in the order of the faces. A solid cell has them all.
  unsigned closed_sides(const comm::Index3& cell) const;
  bool is_open(const comm::Index3& cell, int side) const {
    return (closed_sides(cell) >> side & 1U) == 0;
  }

 private:
  static constexpr unsigned all_sides = 63;

  comm::Box grid_;
  std::unordered_map<std::int64_t, unsigned> bits_;
};

}  // namespace lbm::solver
