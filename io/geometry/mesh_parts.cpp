// A patch is what hangs together across edges of exactly two triangles. Most are whole parts. Where
// solids share a face, it takes several patches to make a closed surface.
#include "io/geometry/mesh_parts.hpp"

#include <algorithm>
#include <iterator>
#include <limits>
#include <random>

#include "io/geometry/disjoint_sets.hpp"

namespace lbm::io {
namespace {

/// An edge at which patches end.
struct Seam {
  std::array<std::uint32_t, 2> ends;
  std::vector<std::uint32_t> patches;
};

std::vector<Seam> seams_between(std::span<const TriangleSide> sides,
                                const std::vector<std::uint32_t>& patch_of) {
  std::vector<Seam> seams;
  for_each_edge(sides, [&](std::span<const TriangleSide> edge) {
    if (edge.size() == 2) return;
    std::vector<std::uint32_t> met;
    for (const TriangleSide& side : edge) met.push_back(patch_of[side.triangle]);
    std::ranges::sort(met);
    Seam seam{edge.front().ends};
    for (const std::uint32_t patch : met) {
      if (!seam.patches.empty() && seam.patches.back() == patch) {
        seam.patches.pop_back();
      } else {
        seam.patches.push_back(patch);
      }
    }
    if (!seam.patches.empty()) seams.push_back(std::move(seam));
  });
  return seams;
}

/// Mesh::surfaces for each patch. A closed surface is a set of patches whose borders cancel, which
/// Gaussian elimination modulo 2 finds. There may be any number of them, so each bit stands for a
/// random sum of them; all 64 miss an enclosed region with a chance of 2^-64.
std::vector<std::uint64_t> closed_surfaces(const std::vector<Seam>& seams, std::size_t patches) {
  std::vector<std::vector<std::uint32_t>> borders(patches);
  std::vector<bool> ends_freely(patches);
  for (std::uint32_t seam = 0; seam < seams.size(); ++seam) {
    for (const std::uint32_t patch : seams[seam].patches) borders[patch].push_back(seam);
    if (seams[seam].patches.size() == 1) ends_freely[seams[seam].patches.front()] = true;
  }
  constexpr std::uint32_t unclaimed = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> pivots(seams.size(), unclaimed);
  std::vector<std::array<std::uint32_t, 2>> additions;
  std::vector<std::uint64_t> surfaces(patches);
  std::mt19937_64 random;
  std::vector<std::uint32_t> sum;
  for (std::uint32_t patch = 0; patch < patches; ++patch) {
    if (ends_freely[patch]) continue;
    std::vector<std::uint32_t>& border = borders[patch];
    while (!border.empty() && pivots[border.back()] != unclaimed) {
      const std::uint32_t other = pivots[border.back()];
      sum.clear();
      std::ranges::set_symmetric_difference(border, borders[other], std::back_inserter(sum));
      border = sum;
      additions.push_back({patch, other});
    }
    if (border.empty()) {
      surfaces[patch] = random();
    } else {
      pivots[border.back()] = patch;
    }
  }
  std::ranges::reverse(additions);
  for (const auto& [patch, other] : additions) surfaces[other] ^= surfaces[patch];
  return surfaces;
}

/// Mesh::senses. Each triangle has a front and a back, which join those of its neighbours.
std::vector<std::int8_t> senses_of(const Mesh& mesh, std::span<const TriangleSide> sides) {
  const auto rises = [&](const TriangleSide& side) {
    const auto& corners = mesh.triangles[side.triangle];
    return corners[(std::ranges::find(corners, side.ends[0]) - corners.begin() + 1) % 3] ==
           side.ends[1];
  };
  DisjointSets faces(2 * mesh.triangles.size());
  for_each_edge(sides, [&](std::span<const TriangleSide> edge) {
    if (edge.size() != 2) {
      for (const TriangleSide& side : edge) faces.join(2 * side.triangle, 2 * side.triangle + 1);
      return;
    }
    const std::uint32_t flip = rises(edge[0]) == rises(edge[1]) ? 1 : 0;
    for (const std::uint32_t face : {0, 1}) {
      faces.join(2 * edge[0].triangle + face, 2 * edge[1].triangle + (face ^ flip));
    }
  });
  std::vector<std::int8_t> senses(mesh.triangles.size());
  for (std::uint32_t triangle = 0; triangle < senses.size(); ++triangle) {
    const std::uint32_t front = faces.root(2 * triangle);
    const std::uint32_t back = faces.root(2 * triangle + 1);
    if (front != back) senses[triangle] = front < back ? 1 : -1;
  }
  return senses;
}

}  // namespace

std::vector<TriangleSide> sides_by_edge(const Mesh& mesh) {
  std::vector<TriangleSide> sides;
  sides.reserve(3 * mesh.triangles.size());
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    const auto& corners = mesh.triangles[triangle];
    for (int corner = 0; corner < 3; ++corner) {
      const auto [low, high] = std::minmax(corners[corner], corners[(corner + 1) % 3]);
      sides.push_back({{low, high}, triangle});
    }
  }
  std::ranges::stable_sort(sides, {}, [](const TriangleSide& side) {
    return std::uint64_t{side.ends[0]} << 32 | side.ends[1];
  });
  return sides;
}

void find_parts(Mesh& mesh, std::span<const TriangleSide> sides) {
  mesh.senses = senses_of(mesh, sides);
  DisjointSets patches(mesh.triangles.size());
  for_each_edge(sides, [&](std::span<const TriangleSide> edge) {
    if (edge.size() == 2) patches.join(edge[0].triangle, edge[1].triangle);
  });
  const std::vector<std::uint32_t> patch_of = patches.numbered();
  if (patch_of.empty()) return;
  const std::vector<Seam> seams = seams_between(sides, patch_of);
  const std::vector<std::uint64_t> surfaces =
      closed_surfaces(seams, std::ranges::max(patch_of) + 1);

  DisjointSets parts(surfaces.size());
  const auto is_closed = [&](std::uint32_t patch) { return surfaces[patch] != 0; };
  for (const Seam& seam : seams) {
    const auto first = std::ranges::find_if(seam.patches, is_closed);
    for (const std::uint32_t patch : seam.patches) {
      if (is_closed(patch)) parts.join(*first, patch);
    }
  }
  const std::vector<std::uint32_t> part_of = parts.numbered();
  mesh.part_count = std::ranges::max(part_of) + 1;
  for (const std::uint32_t patch : patch_of) {
    mesh.part_of.push_back(part_of[patch]);
    mesh.surfaces.push_back(surfaces[patch]);
  }
  for (const Seam& seam : seams) {
    const std::size_t known = mesh.rims.size();
    for (const std::uint32_t patch : seam.patches) {
      if (!is_closed(patch)) mesh.rims.push_back({seam.ends, part_of[patch]});
    }
    mesh.open_edges += (mesh.rims.size() - known) % 2;
  }
}

}  // namespace lbm::io
