#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "io/geometry/stl.hpp"

namespace lbm::io {

/// Distinct triangles that share their vertices, grouped into parts. Their winding may be any.
struct Mesh {
  struct RimEdge {
    std::array<std::uint32_t, 2> ends;
    std::uint32_t part;
  };

  std::vector<StlVertex> vertices;
  std::vector<std::array<std::uint32_t, 3>> triangles;
  std::vector<bool> two_sided;         ///< For each triangle: the file has it in both windings.
  std::vector<std::uint32_t> part_of;  ///< For each triangle.
  std::uint32_t part_count = 0;

  /// For each triangle, a bit for each closed surface that it belongs to; none in an open part.
  /// Solids that share faces are one part with several such surfaces. A point is inside a part if
  /// the exclusive or of these along a ray from it is not zero.
  std::vector<std::uint64_t> surfaces;

  /// For each triangle of a part that is one closed surface with two sides: 1 or -1, by the side
  /// that its winding faces. Else 0. Along a ray these count how often the surface encloses a
  /// point.
  std::vector<std::int8_t> senses;

  std::vector<RimEdge> rims;    ///< Where the open parts end.
  std::int64_t open_edges = 0;  ///< Those at which an odd number of parts end.
};

/// Joins equal vertices, closes cracks left by round-off, and drops triangles that have collapsed
/// or are repeated.
Mesh weld(const std::vector<StlTriangle>& triangles);

}  // namespace lbm::io
