#pragma once

#include <array>
#include <vector>

#include "io/case/formula.hpp"

namespace lbm::io {

/// In the coordinates of a mesh's file.
using FileTriangle = std::array<std::array<float, 3>, 3>;

/// An open end, a flat cap or a named part of an inverted body, in the case's units.
struct DuctEnd {
  using Facet = std::array<Vector3, 3>;
  using Segment = std::array<Vector3, 2>;

  Vector3 centre{};
  Vector3 normal{};  ///< Into the fluid.
  double area = 0;   ///< A length in 2D.
  double warp = 0;   ///< How far it leaves its plane, over its diameter.
  std::vector<Facet> facets;
  std::vector<Segment> outline;   ///< In 2D, the end itself.
  std::vector<FileTriangle> lid;  ///< What closes it, if the mesh is open there.

  bool is_flat() const { return warp < 0.02; }
};

}  // namespace lbm::io
