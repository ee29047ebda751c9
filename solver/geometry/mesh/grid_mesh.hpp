#pragma once

#include <algorithm>
#include <functional>
#include <optional>
#include <vector>

#include "io/case/case.hpp"
#include "io/geometry/mesh.hpp"
#include "solver/geometry/mesh/line_caster.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {

/// Triangles that enclose something together: a closed part, or open ones that nearly close.
struct Shell {
  bool is_closed = false;
  std::vector<std::uint32_t> triangles;
  comm::Box bounds;                     ///< In ticks.
  std::optional<std::uint32_t> holder;  ///< The shell that it lies wholly within.
};

/// What a ray's passing through a triangle changes.
struct Transit {
  std::uint32_t shell = 0;
  std::uint64_t surfaces = 1;  ///< As Mesh::surfaces.
  int turn = 0;                ///< Where the triangle has a sense: 1 one way, and -1 the other.

  /// A line is outside a shell where its tally is 0.
  std::uint64_t tally_after(std::uint64_t tally) const {
    return turn != 0 ? tally + turn : tally ^ surfaces;
  }
};

/// A mesh in its place on the grid.
struct GridMesh {
  /// The first shell gathers the triangles that enclose nothing.
  static constexpr std::uint32_t sheets = 0;

  io::Mesh mesh;
  std::vector<comm::Index3> ticks;      ///< For each vertex.
  std::vector<std::uint32_t> shell_of;  ///< For each triangle.
  std::vector<Shell> shells;

  TickTriangle corners(std::size_t triangle) const {
    const auto& [a, b, c] = mesh.triangles[triangle];
    return {ticks[a], ticks[b], ticks[c]};
  }

  /// In cells.
  io::Vector3 position(std::uint32_t vertex) const {
    return stepped({}, 1.0 / ticks_per_cell, vector_of(ticks[vertex]));
  }

  /// As Mesh::surfaces, with an open shell counted as one surface.
  std::uint64_t surfaces_of(std::size_t triangle) const {
    return std::max<std::uint64_t>(1, mesh.surfaces[triangle]);
  }

  Transit transit(std::size_t triangle, const codegen::Velocity& velocity) const {
    const std::array<__int128, 3> normal = exact_normal(corners(triangle));
    const __int128 heading =
        normal[0] * velocity[0] + normal[1] * velocity[1] + normal[2] * velocity[2];
    return {shell_of[triangle], surfaces_of(triangle),
            (heading > 0 ? 1 : -1) * mesh.senses[triangle]};
  }

  /// Whether some triangles may have the inside on both their sides.
  bool has_inner_faces() const {
    return shells.size() > 2 || std::ranges::any_of(mesh.senses, std::identity{}) ||
           std::ranges::adjacent_find(mesh.surfaces, std::not_equal_to{}) != mesh.surfaces.end();
  }
};

/// With its lids.
io::Mesh welded_mesh(const io::MeshFile& file);

/// Sorts the mesh's parts into shells and sheets. `is_duct` says that the fluid is inside it.
void find_shells(GridMesh& placed, const io::Domain& domain, bool is_duct);

/// Gives the shells their holders.
void find_cavities(GridMesh& placed);

}  // namespace lbm::solver
