#include "io/geometry/mesh.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "comm/box.hpp"
#include "io/geometry/mesh_parts.hpp"

namespace lbm::io {
namespace {

constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

Mesh join_equal_vertices(const std::vector<StlTriangle>& triangles) {
  Mesh mesh;
  std::vector<std::uint32_t> table(std::bit_ceil(4 * triangles.size() + 1), no_index);
  const auto index_of = [&](const StlVertex& vertex) {
    std::uint64_t hash = 0;
    for (const float value : vertex) {
      // Adding zero turns -0 into 0.
      hash = (hash ^ std::bit_cast<std::uint32_t>(value + 0.0F)) * 0x9E3779B97F4A7C15;
      hash ^= hash >> 32;
    }
    for (;; ++hash) {
      std::uint32_t& slot = table[hash & (table.size() - 1)];
      if (slot == no_index) {
        slot = mesh.vertices.size();
        mesh.vertices.push_back(vertex);
      }
      if (mesh.vertices[slot] == vertex) return slot;
    }
  };
  mesh.triangles.reserve(triangles.size());
  for (const auto& [a, b, c] : triangles) {
    mesh.triangles.push_back({index_of(a), index_of(b), index_of(c)});
  }
  return mesh;
}

/// Keeps the first of the triangles that have the same three corners, unless it has collapsed.
void drop_idle_triangles(Mesh& mesh) {
  struct Copy {
    std::array<std::uint32_t, 3> corners;  ///< Sorted.
    std::uint32_t triangle;
  };
  std::vector<Copy> copies;
  copies.reserve(mesh.triangles.size());
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    auto corners = mesh.triangles[triangle];
    std::ranges::sort(corners);
    if (corners[0] != corners[1] && corners[1] != corners[2]) copies.push_back({corners, triangle});
  }
  std::ranges::stable_sort(copies, {}, &Copy::corners);
  const auto winding = [&](std::uint32_t triangle) {
    const auto& [a, b, c] = mesh.triangles[triangle];
    return ((a < b) != (b < c)) != (c < a);
  };
  std::vector<bool> is_kept(mesh.triangles.size());
  mesh.two_sided.resize(mesh.triangles.size());
  for (std::size_t i = 0, first = 0; i < copies.size(); ++i) {
    if (copies[i].corners != copies[first].corners) first = i;
    const std::uint32_t kept = copies[first].triangle;
    is_kept[kept] = true;
    if (winding(copies[i].triangle) != winding(kept)) mesh.two_sided[kept] = true;
  }
  std::size_t count = 0;
  for (std::size_t triangle = 0; triangle < is_kept.size(); ++triangle) {
    if (!is_kept[triangle]) continue;
    mesh.two_sided[count] = mesh.two_sided[triangle];
    mesh.triangles[count++] = mesh.triangles[triangle];
  }
  mesh.triangles.resize(count);
  mesh.two_sided.resize(count);
}

/// Both ends of each edge with an odd number of triangles.
std::vector<std::uint32_t> open_edge_ends(std::span<const TriangleSide> sides) {
  std::vector<std::uint32_t> ends;
  for_each_edge(sides, [&](std::span<const TriangleSide> edge) {
    if (edge.size() % 2 != 0) ends.insert(ends.end(), edge[0].ends.begin(), edge[0].ends.end());
  });
  return ends;
}

/// Moves each loose vertex onto an earlier one that differs from it by round-off only.
void close_cracks(Mesh& mesh, std::vector<std::uint32_t> loose) {
  double largest = std::numeric_limits<float>::min();
  for (const StlVertex& vertex : mesh.vertices) {
    for (const float value : vertex) largest = std::max<double>(largest, std::abs(value));
  }
  const double tolerance = 2e-6 * largest;
  std::ranges::sort(loose);
  loose.erase(std::unique(loose.begin(), loose.end()), loose.end());

  std::vector<std::uint32_t> target(mesh.vertices.size());
  std::iota(target.begin(), target.end(), 0);
  std::multimap<comm::Index3, std::uint32_t> bins;
  const auto bin_of = [&](const StlVertex& vertex, double shift) {
    comm::Index3 bin;
    for (int axis = 0; axis < 3; ++axis) {
      bin[axis] = std::llround((vertex[axis] + shift) / (8 * tolerance));
    }
    return bin;
  };
  for (const std::uint32_t index : loose) {
    const StlVertex& here = mesh.vertices[index];
    const comm::Box near{bin_of(here, -tolerance), comm::moved(bin_of(here, tolerance), {1, 1, 1})};
    comm::for_each_cell(near, [&](const comm::Index3& bin) {
      for (auto [other, end] = bins.equal_range(bin); other != end; ++other) {
        const StlVertex& there = mesh.vertices[other->second];
        if (std::hypot(here[0] - there[0], here[1] - there[1], here[2] - there[2]) <= tolerance) {
          target[index] = other->second;
        }
      }
    });
    if (target[index] == index) bins.emplace(bin_of(here, 0), index);
  }
  for (auto& triangle : mesh.triangles) {
    for (std::uint32_t& corner : triangle) corner = target[corner];
  }
}

}  // namespace

Mesh weld(const std::vector<StlTriangle>& triangles) {
  Mesh mesh = join_equal_vertices(triangles);
  drop_idle_triangles(mesh);
  std::vector<TriangleSide> sides = sides_by_edge(mesh);
  if (const std::vector<std::uint32_t> loose = open_edge_ends(sides); !loose.empty()) {
    close_cracks(mesh, loose);
    drop_idle_triangles(mesh);
    sides = sides_by_edge(mesh);
  }
  find_parts(mesh, sides);
  return mesh;
}

}  // namespace lbm::io
