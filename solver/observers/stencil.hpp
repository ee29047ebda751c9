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

}  // namespace lbm::solver
