#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "io/geometry/stl.hpp"

namespace lbm::io {

/// Faces with three or more corners, as OBJ and PLY files hold them.
struct Polygons {
  std::vector<StlVertex> vertices;
  std::vector<std::uint32_t> corners;        ///< Of one face after another. Each is a vertex.
  std::vector<std::uint32_t> corner_counts;  ///< For each face.
};

/// Triangles that cover each face, concave or not, and nothing beside it. Throws an InputError that
/// starts with `name` if there are none.
std::vector<StlTriangle> triangles_of(const Polygons& polygons, const std::string& name);

}  // namespace lbm::io
