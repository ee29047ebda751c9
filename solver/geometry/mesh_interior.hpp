#pragma once

#include <vector>

#include "io/geometry/mesh.hpp"
#include "solver/geometry/line_caster.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {

/// A mesh in its place on the grid.
struct GridMesh {
  io::Mesh mesh;
  std::vector<comm::Index3> ticks;  ///< For each vertex.

  TickTriangle corners(std::size_t triangle) const {
    const auto& [a, b, c] = mesh.triangles[triangle];
    return {ticks[a], ticks[b], ticks[c]};
  }
};

/// Fills Imprint::inside by counting crossings along lines, which needs no winding. Shells that
/// overlap are united and a shell inside another is a cavity. For the open shell, lines in several
/// directions vote, and one that passes through a hole abstains.
void fill_interior(const GridMesh& placed, Imprint& imprint, int threads);

}  // namespace lbm::solver
