#pragma once

#include <vector>

#include "io/case/case.hpp"
#include "io/geometry/stl.hpp"

namespace lbm::io {

/// Scaled, rotated and translated as the case says.
std::vector<Vector3> placed_vertices(const std::vector<StlVertex>& vertices, const MeshFile& file);

}  // namespace lbm::io
