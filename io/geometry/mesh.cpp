#include "io/geometry/mesh.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "comm/box.hpp"

namespace lbm::io {
namespace {

constexpr std::uint32_t no_index = std::numeric_limits<std::uint32_t>::max();

struct VertexBounds {
  static constexpr float far = std::numeric_limits<float>::infinity();
  StlVertex low{far, far, far};
  StlVertex high{-far, -far, -far};

  void add(const StlVertex& vertex) {
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min(low[axis], vertex[axis]);
      high[axis] = std::max(high[axis], vertex[axis]);
    }
  }

  bool holds(const VertexBounds& other) const {
    for (int axis = 0; axis < 3; ++axis) {
      if (other.low[axis] <= low[axis] || other.high[axis] >= high[axis]) return false;
    }
    return true;
  }
};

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

/// Both ends of each open edge, after dropping the collapsed triangles.
std::vector<std::uint32_t> open_edge_ends(Mesh& mesh) {
  std::erase_if(mesh.triangles,
                [](const auto& t) { return t[0] == t[1] || t[1] == t[2] || t[2] == t[0]; });
  std::vector<std::uint64_t> edges;
  edges.reserve(3 * mesh.triangles.size());
  for (const auto& triangle : mesh.triangles) {
    for (int corner = 0; corner < 3; ++corner) {
      const auto [low, high] = std::minmax(triangle[corner], triangle[(corner + 1) % 3]);
      edges.push_back(std::uint64_t{low} << 32 | high);
    }
  }
  std::ranges::stable_sort(edges);
  std::vector<std::uint32_t> ends;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    if (i + 1 < edges.size() && edges[i] == edges[i + 1]) {
      ++i;
    } else {
      ends.push_back(edges[i] >> 32);
      ends.push_back(static_cast<std::uint32_t>(edges[i]));
    }
  }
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

/// Fills Mesh::shell_of and returns each shell's bounds.
std::vector<VertexBounds> find_shells(Mesh& mesh, const std::vector<std::uint32_t>& loose) {
  std::vector<std::uint32_t> parent(mesh.vertices.size());
  std::iota(parent.begin(), parent.end(), 0);
  const auto root = [&](std::uint32_t vertex) {
    while (parent[vertex] != vertex) vertex = parent[vertex] = parent[parent[vertex]];
    return vertex;
  };
  for (const auto& triangle : mesh.triangles) {
    const std::uint32_t first = root(triangle[0]);
    parent[root(triangle[1])] = first;
    parent[root(triangle[2])] = first;
  }
  std::vector<std::uint32_t> shell_of_root(parent.size(), no_index);
  for (const std::uint32_t vertex : loose) shell_of_root[root(vertex)] = Mesh::open_shell;

  std::vector<VertexBounds> shells(1);
  for (const auto& triangle : mesh.triangles) {
    std::uint32_t& shell = shell_of_root[root(triangle[0])];
    if (shell == no_index) {
      shell = shells.size();
      shells.emplace_back();
    }
    mesh.shell_of.push_back(shell);
    for (const std::uint32_t corner : triangle) shells[shell].add(mesh.vertices[corner]);
  }
  return shells;
}

/// Sweeps along x, so that a pack of many parts is not compared pair by pair.
std::vector<int> count_nesting(const std::vector<VertexBounds>& shells) {
  std::vector<std::uint32_t> order(shells.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::uint32_t shell) { return shells[shell].low[0]; });
  std::vector<int> nesting(shells.size());
  std::vector<VertexBounds> reaching;
  for (const std::uint32_t shell : order) {
    const VertexBounds& bounds = shells[shell];
    std::erase_if(reaching, [&](const auto& other) { return other.high[0] < bounds.low[0]; });
    nesting[shell] =
        std::ranges::count_if(reaching, [&](const auto& other) { return other.holds(bounds); });
    reaching.push_back(bounds);
  }
  return nesting;
}

}  // namespace

Mesh weld(const std::vector<StlTriangle>& triangles) {
  Mesh mesh = join_equal_vertices(triangles);
  std::vector<std::uint32_t> loose = open_edge_ends(mesh);
  if (!loose.empty()) {
    close_cracks(mesh, loose);
    loose = open_edge_ends(mesh);
  }
  mesh.open_edges = std::ssize(loose) / 2;
  mesh.nesting = count_nesting(find_shells(mesh, loose));
  return mesh;
}

}  // namespace lbm::io
