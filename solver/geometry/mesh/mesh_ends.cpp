#include "solver/geometry/mesh/mesh_ends.hpp"

#include <map>
#include <numbers>

#include "io/geometry/disjoint_sets.hpp"
#include "io/geometry/mesh_file.hpp"
#include "io/geometry/mesh_parts.hpp"
#include "io/geometry/placement.hpp"
#include "io/geometry/polygons.hpp"
#include "solver/geometry/duct_ends.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

using Facets = std::vector<io::DuctEnd::Facet>;
using Outline = std::vector<io::DuctEnd::Segment>;

/// In radians. A tube with eight sides or more has no side that counts as a cap.
constexpr double smooth_turn = 20 * std::numbers::pi / 180;
constexpr double sharp_turn = 50 * std::numbers::pi / 180;

constexpr double most_warp_of_hole = 0.25;

Facets placed_facets(const std::vector<io::StlTriangle>& triangles, const io::MeshFile& file) {
  std::vector<io::StlVertex> corners;
  for (const io::StlTriangle& triangle : triangles)
    corners.insert(corners.end(), triangle.begin(), triangle.end());
  const std::vector<io::Vector3> points = io::placed_vertices(corners, file);
  Facets facets;
  for (std::size_t i = 0; i < points.size(); i += 3)
    facets.push_back({points[i], points[i + 1], points[i + 2]});
  return facets;
}

/// The vertices round each hole.
std::vector<std::vector<std::uint32_t>> rim_loops(const io::Mesh& mesh) {
  std::multimap<std::uint32_t, std::size_t> edges_at;
  for (std::size_t edge = 0; edge < mesh.rims.size(); ++edge) {
    for (const std::uint32_t vertex : mesh.rims[edge].ends) edges_at.emplace(vertex, edge);
  }
  std::vector<bool> is_walked(mesh.rims.size());
  std::vector<std::vector<std::uint32_t>> loops;
  for (std::size_t first = 0; first < mesh.rims.size(); ++first) {
    std::vector<std::uint32_t> loop{mesh.rims[first].ends[0]};
    for (std::size_t edge = first; !is_walked[edge];) {
      is_walked[edge] = true;
      loop.push_back(mesh.rims[edge].ends[0] + mesh.rims[edge].ends[1] - loop.back());
      if (loop.back() == loop.front()) break;
      for (auto [next, end] = edges_at.equal_range(loop.back()); next != end; ++next) {
        if (!is_walked[next->second] && mesh.rims[next->second].part == mesh.rims[first].part)
          edge = next->second;
      }
    }
    if (loop.size() > 3 && loop.back() == loop.front()) loops.push_back(std::move(loop));
  }
  return loops;
}

/// A fan from the middle follows a warped rim best, but it would fold over in a hollow one.
std::vector<io::StlTriangle> lid_of(std::vector<io::StlVertex> rim) {
  rim.pop_back();
  const auto count = static_cast<std::uint32_t>(rim.size());
  io::Vector3 sum{};
  for (const io::StlVertex& vertex : rim) sum = stepped(sum, 1.0 / count, vector_of(vertex));
  const io::StlVertex middle{static_cast<float>(sum[0]), static_cast<float>(sum[1]),
                             static_cast<float>(sum[2])};
  std::vector<io::StlTriangle> fan;
  std::vector<io::Vector3> normals;
  for (std::uint32_t i = 0; i < count; ++i) {
    fan.push_back({middle, rim[i], rim[(i + 1) % count]});
    normals.push_back(area_vector({vector_of(middle), vector_of(fan[i][1]), vector_of(fan[i][2])}));
  }
  const io::Vector3 largest = std::ranges::max(normals, {}, length_of);
  if (std::ranges::all_of(normals,
                          [&](const io::Vector3& normal) { return inner(normal, largest) >= 0; }))
    return fan;
  io::Polygons face{std::move(rim), std::vector<std::uint32_t>(count), {count}};
  std::iota(face.corners.begin(), face.corners.end(), 0);
  return io::triangles_of(face, "a hole");
}

void add_holes(const io::Mesh& mesh, const std::vector<io::Vector3>& points,
               const io::MeshFile& file, std::vector<io::DuctEnd>& ends) {
  for (const std::vector<std::uint32_t>& loop : rim_loops(mesh)) {
    std::vector<io::StlVertex> rim{mesh.vertices[loop.front()]};
    Outline outline;
    for (std::size_t i = 1; i < loop.size(); ++i) {
      rim.push_back(mesh.vertices[loop[i]]);
      outline.push_back({points[loop[i - 1]], points[loop[i]]});
    }
    std::vector<io::StlTriangle> lid = lid_of(std::move(rim));
    io::DuctEnd end = end_from(placed_facets(lid, file), std::move(outline));
    end.lid = std::move(lid);
    if (end.area > 0 && end.warp < most_warp_of_hole) ends.push_back(std::move(end));
  }
}

/// The angle by which the surface turns at an edge, whatever the winding.
double turn_at(const io::Mesh& mesh, const std::vector<io::Vector3>& points,
               std::span<const io::TriangleSide> sides) {
  if (sides.size() != 2) return std::numbers::pi / 2;
  const auto [from, to] = sides[0].ends;
  const auto normal_of = [&, from = from, to = to](const io::TriangleSide& side) {
    const auto [a, b, c] = mesh.triangles[side.triangle];
    return area_vector({points[from], points[to], points[a ^ b ^ c ^ from ^ to]});
  };
  const io::Vector3 first = normal_of(sides[0]);
  const io::Vector3 second = normal_of(sides[1]);
  return std::atan2(length_of(cross(first, second)), -inner(first, second));
}

struct SmoothPatch {
  Facets facets;
  Outline outline;
  double sharpness = 0;  ///< Along its outline, the integral of the turn beyond a sharp one.
};

std::vector<SmoothPatch> smooth_patches(const io::Mesh& mesh,
                                        const std::vector<io::Vector3>& points,
                                        std::optional<double> cut_height) {
  const std::vector<io::TriangleSide> all = io::sides_by_edge(mesh);
  io::DisjointSets joined(mesh.triangles.size());
  io::for_each_edge(all, [&](std::span<const io::TriangleSide> sides) {
    if (turn_at(mesh, points, sides) < smooth_turn)
      joined.join(sides[0].triangle, sides[1].triangle);
  });
  const std::vector<std::uint32_t> patch_of = joined.numbered();
  std::vector<SmoothPatch> patches(1 + std::ranges::max(patch_of));
  for (std::size_t triangle = 0; triangle < patch_of.size(); ++triangle) {
    const auto [a, b, c] = mesh.triangles[triangle];
    patches[patch_of[triangle]].facets.push_back({points[a], points[b], points[c]});
  }
  io::for_each_edge(all, [&](std::span<const io::TriangleSide> sides) {
    if (sides.size() == 2 && patch_of[sides[0].triangle] == patch_of[sides[1].triangle]) return;
    const io::Vector3& from = points[sides[0].ends[0]];
    const io::Vector3& to = points[sides[0].ends[1]];
    const double weight = !cut_height ? distance_between(from, to)
                          : (from[2] > *cut_height) != (to[2] > *cut_height) ? 1
                                                                             : 0;
    for (const io::TriangleSide& side : sides) {
      SmoothPatch& patch = patches[patch_of[side.triangle]];
      patch.outline.push_back({from, to});
      patch.sharpness += weight * (turn_at(mesh, points, sides) - sharp_turn);
    }
  });
  return patches;
}

}  // namespace

io::DuctEnd end_from(Facets facets, Outline outline) {
  io::DuctEnd end{.facets = std::move(facets), .outline = std::move(outline)};
  const auto size_of = [](const io::DuctEnd::Facet& facet) {
    return length_of(area_vector(facet));
  };
  const io::Vector3 largest = area_vector(std::ranges::max(end.facets, {}, size_of));
  for (const io::DuctEnd::Facet& facet : end.facets) {
    end.normal =
        stepped(end.normal, inner(area_vector(facet), largest) < 0 ? -1 : 1, area_vector(facet));
    end.area += size_of(facet);
    end.centre = stepped(end.centre, size_of(facet), middle_of(facet));
  }
  if (end.area == 0) return end;
  end.normal = unit_vector(end.normal);
  end.centre = stepped({}, 1 / end.area, end.centre);
  for (const io::DuctEnd::Facet& facet : end.facets) {
    for (const io::Vector3& corner : facet)
      end.warp = std::max(end.warp, std::abs(inner(stepped(corner, -1, end.centre), end.normal)) /
                                        diameter_of(end, 3));
  }
  return end;
}

std::vector<io::DuctEnd> holes_and_caps(const io::MeshFile& file,
                                        std::optional<double> cut_height) {
  const io::Mesh mesh = io::weld(io::read_mesh(file.file));
  const std::vector<io::Vector3> points = io::placed_vertices(mesh.vertices, file);
  std::vector<io::DuctEnd> ends;
  if (mesh.triangles.empty()) return ends;
  add_holes(mesh, points, file, ends);
  for (SmoothPatch& patch : smooth_patches(mesh, points, cut_height)) {
    if (patch.sharpness <= 0) continue;
    io::DuctEnd end = end_from(std::move(patch.facets), std::move(patch.outline));
    if (end.area > 0 && end.is_flat()) ends.push_back(std::move(end));
  }
  return ends;
}

io::DuctEnd part_of_mesh(const io::MeshFile& file, const std::string& part) {
  const std::vector<io::StlTriangle> triangles = io::read_mesh_part(file.file, part);
  const io::Mesh mesh = io::weld(triangles);
  const std::vector<io::Vector3> points = io::placed_vertices(mesh.vertices, file);
  Outline outline;
  for (const io::Mesh::RimEdge& edge : mesh.rims)
    outline.push_back({points[edge.ends[0]], points[edge.ends[1]]});
  return end_from(placed_facets(triangles, file), std::move(outline));
}

}  // namespace lbm::solver
