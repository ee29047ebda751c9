#pragma once

#include "solver/geometry/grid_mesh.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {

/// Shape::find_feet for a mesh, or in 2D for its cut.
void offer_mesh_feet(const GridMesh& placed, int dimensions, std::span<const io::Vector3> points,
                     const OfferFoot& offer);

}  // namespace lbm::solver
