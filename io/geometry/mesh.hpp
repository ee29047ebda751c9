#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "io/geometry/stl.hpp"

namespace lbm::io {

/// Triangles that share their vertices, grouped into shells. Their winding plays no part.
struct Mesh {
  /// Every part that has an open edge is in this shell. Each closed part is a shell of its own.
  static constexpr std::uint32_t open_shell = 0;

  std::vector<StlVertex> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::vector<std::uint32_t> shell_of;  ///< For each triangle.

  /// For each shell, how many others have a bounding box that holds its own.
  std::vector<int> nesting;

  std::int64_t open_edges = 0;  ///< Those with an odd number of triangles.
};

/// Joins equal vertices, closes cracks left by round-off and drops triangles that have collapsed.
Mesh weld(const std::vector<StlTriangle>& triangles);

}  // namespace lbm::io
