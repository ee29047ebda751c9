#pragma once

#include <vector>

#include "comm/box.hpp"
#include "io/case/formula.hpp"

// How a value at a point follows from the cells round it. Points are in cells, with the centre of
// cell (i, j, k) at (i, j, k), and indices are not wrapped around periodic axes.
namespace lbm::solver {

struct StencilTerm {
  comm::Index3 cell{};
  double weight = 0;
};

using Stencil = std::vector<StencilTerm>;

/// The cells near a point.
struct Surroundings {
  static constexpr std::int64_t solid = 1 << 6;

  comm::Box box;

  /// Over the box: `solid`, and the cell's AxisCuts. Empty if the case has no bodies.
  std::vector<std::int64_t> flags;
};

/// The cells that may serve a point, of which a caller leaves out those beyond the domain's faces.
comm::Box stencil_reach(const io::Vector3& point, int dimensions);

/// Linear along each axis between the nearest cells, and beyond the outermost. Where a body is in
/// the way, a quadratic fitted to the fluid on the point's side of it. Empty inside a body.
Stencil stencil_at(const io::Vector3& point, const Surroundings& around);

/// For a point within a cell of a wall that sets the value: that at the wall's nearest place, plus
/// the change from there to the point.
struct WallStencil {
  Stencil change;
  double share = 0;  ///< Its weight beside stencil_at's: 1 on the wall and 0 at a cell's centre.
};

/// `foot` is the wall's nearest place. `clearance` is the distance to any other known value.
WallStencil wall_stencil_at(const io::Vector3& point, const io::Vector3& foot, double clearance,
                            const Surroundings& around);

}  // namespace lbm::solver
