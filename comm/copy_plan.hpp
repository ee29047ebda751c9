#pragma once

#include <vector>

#include "comm/box.hpp"

namespace lbm::comm {

/// Some components of a box of a block's cells.
struct Region {
  Box cells;
  std::vector<int> components;
  std::vector<std::int64_t> chosen;  ///< If any, only these of the cells, by Box::index_of.

  std::int64_t count() const { return chosen.empty() ? cells.volume() : std::ssize(chosen); }
  Index3 cell(std::int64_t i) const { return cells.cell_at(chosen.empty() ? i : chosen[i]); }
  std::int64_t values() const { return count() * std::ssize(components); }
};

/// What goes to one peer and comes from it. The peer has a route in the opposite direction.
struct Route {
  Offset direction{};
  int rank = 0;
  Region sent;
  Region received;

  /// Whether it goes along any of these axes.
  bool crosses(const std::array<bool, 3>& axes) const {
    return (axes[0] && direction[0] != 0) || (axes[1] && direction[1] != 0) ||
           (axes[2] && direction[2] != 0);
  }
};

/// What a block copies to and from its peers, whatever carries it.
struct CopyPlan {
  std::vector<Route> routes;
  int value_bytes = 4;

  /// Where one side of each route starts when they lie one after another, and then the end.
  std::vector<std::int64_t> offsets(Region Route::*side) const;
  std::int64_t bytes(Region Route::*side) const { return offsets(side).back(); }

  /// Each once, in rising order.
  std::vector<int> peers() const;
};

}  // namespace lbm::comm
