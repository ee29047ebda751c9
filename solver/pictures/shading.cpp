#include "solver/pictures/shading.hpp"

#include <map>

#include "solver/geometry/parallel.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

constexpr std::size_t most_shaded_facets = 1'000'000;

/// Facets that meet at more than 20 degrees have a crease between them.
constexpr double least_smooth_cosine = 0.94;

/// Of the facets round a point, so that the middle of a fan costs little.
constexpr std::size_t most_smoothed_facets = 16;

}  // namespace

Skin with_short_edges(const Skin& skin, double longest) {
  Skin finer{.points = skin.points};
  std::vector<std::array<std::int64_t, 3>> waiting;
  for (std::size_t i = 0; i < skin.facets.size(); i += 3)
    waiting.push_back({skin.facets[i], skin.facets[i + 1], skin.facets[i + 2]});
  std::map<std::pair<std::int64_t, std::int64_t>, std::int64_t> middles;
  while (!waiting.empty()) {
    if (finer.size() > skin.size() + most_shaded_facets) return with_short_edges(skin, 2 * longest);
    std::array corners = waiting.back();
    waiting.pop_back();
    const auto side = [&](int i) {
      return distance_between(finer.points[corners[i]], finer.points[corners[(i + 1) % 3]]);
    };
    const int split = std::max({0, 1, 2}, [&](int i, int j) { return side(i) < side(j); });
    if (side(split) <= longest) {
      finer.facets.insert(finer.facets.end(), corners.begin(), corners.end());
      continue;
    }
    std::rotate(corners.begin(), corners.begin() + split, corners.end());
    const auto [a, b, c] = corners;
    const auto [middle, is_new] = middles.try_emplace(std::minmax(a, b), std::ssize(finer.points));
    if (is_new)
      finer.points.push_back(
          stepped(finer.points[a], 0.5, stepped(finer.points[b], -1, finer.points[a])));
    waiting.insert(waiting.end(), {{a, middle->second, c}, {middle->second, b, c}});
  }
  return finer;
}

std::vector<Corner> smooth_corners(const Skin& skin,
                                   std::span<const std::array<double, 2>> values) {
  std::vector<io::Vector3> normals(skin.size());
  std::vector<std::vector<std::size_t>> round_points(skin.points.size());
  for (std::size_t facet = 0; facet < skin.size(); ++facet) {
    const auto [a, b, c] = skin.facet(facet);
    normals[facet] = unit_vector(cross(stepped(b, -1, a), stepped(c, -1, a)));
    for (std::size_t i = 3 * facet; i < 3 * facet + 3; ++i) {
      std::vector<std::size_t>& round = round_points[skin.facets[i]];
      if (round.size() < most_smoothed_facets) round.push_back(facet);
    }
  }
  std::vector<Corner> corners(skin.facets.size());
  parallel_for(static_cast<std::int64_t>(skin.size()), [&](std::int64_t facet) {
    for (std::int64_t i = 3 * facet; i < 3 * facet + 3; ++i) {
      Corner& corner =
          corners[i] = {skin.points[skin.facets[i]], stepped({}, 1e-3, normals[facet])};
      double weights = 0;
      for (const std::size_t other : round_points[skin.facets[i]]) {
        const double cosine = inner(normals[facet], normals[other]);
        if (!(std::abs(cosine) >= least_smooth_cosine)) continue;
        corner.normal = stepped(corner.normal, cosine, normals[other]);
        if (values.empty()) continue;
        corner.value += values[other][0] * values[other][1];
        weights += values[other][1];
      }
      corner.value = weights > 0 ? corner.value / weights : values.empty() ? 0 : values[facet][0];
    }
  });
  return corners;
}

}  // namespace lbm::solver
