#pragma once

#include "solver/geometry/mesh/grid_mesh.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {

/// Shape::find_feet for a mesh, or in 2D for its cut.
void offer_mesh_feet(const GridMesh& placed, int dimensions, std::span<const io::Vector3> points,
                     const OfferFoot& offer);

/// `normal` may have any length.
io::Vector3 nearest_on_triangle(const std::array<io::Vector3, 3>& corners,
                                const io::Vector3& normal, const io::Vector3& point);

/// The ends of a triangle's cut just above z = 0; none if it lies to one side.
std::vector<io::Vector3> cut_at_zero(const std::array<io::Vector3, 3>& corners);

}  // namespace lbm::solver
