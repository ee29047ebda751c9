#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "codegen/method.hpp"
#include "comm/box.hpp"

namespace lbm::solver {

/// Mesh vertices are rounded to whole ticks, so that every test on them is exact.
constexpr int tick_bits = 18;
constexpr std::int64_t ticks_per_cell = std::int64_t{1} << tick_bits;

/// In cells. Within it the caster's products fit in 128 bits.
constexpr double farthest_vertex = 1 << 21;

using TickTriangle = std::array<comm::Index3, 3>;

/// Twice the area long.
inline std::array<__int128, 3> exact_normal(const TickTriangle& t) {
  std::array<__int128, 3> normal{};
  for (int i = 0; i < 3; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    normal[i] = __int128{t[1][j] - t[0][j]} * (t[2][k] - t[0][k]) -
                __int128{t[1][k] - t[0][k]} * (t[2][j] - t[0][j]);
  }
  return normal;
}

/// Finds where triangles meet the lines that join a region's cell centres along one velocity.
///
/// The centres count as moved by (e, e^2, e^3) for an infinitesimal e (Edelsbrunner & Muecke 1990).
/// So no line meets an edge or a vertex, no centre lies on a triangle, and lines of all directions
/// agree on which side of a closed surface a centre is.
class LineCaster {
 public:
  /// The velocity's first non-zero component must be +1.
  LineCaster(const codegen::Velocity& velocity, const comm::Box& region) : velocity_(velocity) {
    main_ = velocity[0] != 0 ? 0 : velocity[1] != 0 ? 1 : 2;
    side_ = {main_ == 0 ? 1 : 0, main_ == 2 ? 1 : 2};
    for (int i = 0; i < 2; ++i) {
      const auto [least, most] = std::minmax(
          {velocity[side_[i]] * region.low[main_], velocity[side_[i]] * (region.high[main_] - 1)});
      lines_.low[i] = region.low[side_[i]] - most;
      lines_.high[i] = region.high[side_[i]] - least;
    }
    lines_.high[2] = 1;
  }

  /// Sheared coordinates: the first two name a line and the third counts along it.
  comm::Index3 sheared(const comm::Index3& point) const {
    return {point[side_[0]] - velocity_[side_[0]] * point[main_],
            point[side_[1]] - velocity_[side_[1]] * point[main_], point[main_]};
  }

  comm::Index3 unsheared(const comm::Index3& place) const {
    comm::Index3 cell;
    cell[main_] = place[2];
    for (int i = 0; i < 2; ++i) cell[side_[i]] = place[i] + velocity_[side_[i]] * place[2];
    return cell;
  }

  std::int64_t line_count() const { return lines_.volume(); }
  std::int64_t line_of(const comm::Index3& place) const {
    return lines_.index_of({place[0], place[1], 0});
  }

  /// Calls visit(place, fraction) with the sheared start of each link that the triangle cuts, on
  /// any line through the region.
  template <typename Visit>
  void cast(const TickTriangle& triangle, Visit&& visit) const {
    TickTriangle t{sheared(triangle[0]), sheared(triangle[1]), sheared(triangle[2])};
    comm::Box span = lines_;
    for (int i = 0; i < 2; ++i) {
      const auto [least, most] = std::minmax({t[0][i], t[1][i], t[2][i]});
      span.low[i] = std::max(span.low[i], -(-least >> tick_bits));
      span.high[i] = std::min(span.high[i], (most >> tick_bits) + 1);
    }
    if (span.empty()) return;
    Wide3 normal = exact_normal(t);
    if (normal[2] == 0) return;
    if (normal[2] < 0) {
      std::swap(t[1], t[2]);
      normal = exact_normal(t);
    }
    for (std::int64_t v = span.low[1]; v < span.high[1]; ++v) {
      const auto [first, last] = row_limits(t, v, span);
      for (std::int64_t u = first; u <= last; ++u) pierce(t, normal, u, v, visit);
    }
  }

 private:
  using Wide = __int128;
  using Wide3 = std::array<Wide, 3>;

  /// Safe limits of u in one row, so that a long slanted triangle does not cost its bounding box.
  static std::array<std::int64_t, 2> row_limits(const TickTriangle& t, std::int64_t v,
                                                const comm::Box& span) {
    std::array<std::int64_t, 2> limits{span.low[0], span.high[0] - 1};
    if (limits[1] - limits[0] < 4) return limits;
    for (int edge = 0; edge < 3; ++edge) {
      const comm::Index3& a = t[edge];
      const comm::Index3& b = t[(edge + 1) % 3];
      if (a[1] == b[1]) continue;
      const double share = static_cast<double>(v * ticks_per_cell - a[1]) / (b[1] - a[1]);
      if (share < 0 || share > 1) continue;
      const std::int64_t u = std::llround((a[0] + share * (b[0] - a[0])) / ticks_per_cell);
      if (b[1] > a[1]) {
        limits[1] = std::min(limits[1], u);
      } else {
        limits[0] = std::max(limits[0], u);
      }
    }
    return limits;
  }

  /// Whether a linear function with this sheared gradient grows when the centres are moved.
  bool grows_when_moved(const Wide3& gradient) const {
    Wide3 straight;
    straight[main_] = gradient[2];
    for (int i = 0; i < 2; ++i) {
      straight[side_[i]] = gradient[i];
      straight[main_] -= velocity_[side_[i]] * gradient[i];
    }
    return (straight[0] != 0 ? straight[0] : straight[1] != 0 ? straight[1] : straight[2]) > 0;
  }

  template <typename Visit>
  void pierce(const TickTriangle& t, const Wide3& normal, std::int64_t u, std::int64_t v,
              Visit& visit) const {
    Wide depth = 0;
    for (int corner = 0; corner < 3; ++corner) {
      const comm::Index3& a = t[(corner + 1) % 3];
      const comm::Index3& b = t[(corner + 2) % 3];
      const Wide weight = Wide{b[0] - a[0]} * (v * ticks_per_cell - a[1]) -
                          Wide{b[1] - a[1]} * (u * ticks_per_cell - a[0]);
      if (weight < 0 || (weight == 0 && !grows_when_moved({a[1] - b[1], b[0] - a[0], 0}))) return;
      depth += weight * t[corner][2];
    }
    const Wide link = normal[2] * ticks_per_cell;
    auto start = static_cast<std::int64_t>(depth / link);
    Wide rest = depth - start * link;
    if (rest < 0 || (rest == 0 && grows_when_moved(normal))) {
      --start;
      rest += link;
    }
    visit(comm::Index3{u, v, start}, static_cast<double>(rest) / static_cast<double>(link));
  }

  codegen::Velocity velocity_;
  int main_ = 0;
  std::array<int, 2> side_{};
  comm::Box lines_;
};

}  // namespace lbm::solver
