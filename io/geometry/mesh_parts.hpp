#pragma once

#include <span>

#include "io/geometry/mesh.hpp"

namespace lbm::io {

/// One of a triangle's three sides.
struct TriangleSide {
  std::array<std::uint32_t, 2> ends;  ///< The lower first.
  std::uint32_t triangle;
};

/// The sides of all triangles, with those along one edge next to each other.
std::vector<TriangleSide> sides_by_edge(const Mesh& mesh);

/// Calls visit(sides) with those of each edge.
template <typename Visit>
void for_each_edge(std::span<const TriangleSide> sides, Visit&& visit) {
  for (std::size_t first = 0, end = 0; first < sides.size(); first = end) {
    while (end < sides.size() && sides[end].ends == sides[first].ends) ++end;
    visit(sides.subspan(first, end - first));
  }
}

/// Fills in the parts, their closed surfaces, senses and their rims.
void find_parts(Mesh& mesh, std::span<const TriangleSide> sides);

}  // namespace lbm::io
