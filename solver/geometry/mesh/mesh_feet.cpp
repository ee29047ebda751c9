#include "solver/geometry/mesh/mesh_feet.hpp"

#include <numeric>

namespace lbm::solver {
namespace {

using Corners = std::array<io::Vector3, 3>;

io::Vector3 nearest_on_segment(const io::Vector3& from, const io::Vector3& to,
                               const io::Vector3& point) {
  const io::Vector3 along = stepped(to, -1, from);
  const double squared = inner(along, along);
  if (squared == 0) return from;
  return stepped(from, std::clamp(inner(stepped(point, -1, from), along) / squared, 0.0, 1.0),
                 along);
}

}  // namespace

io::Vector3 nearest_on_triangle(const Corners& corners, const io::Vector3& normal,
                                const io::Vector3& point) {
  io::Vector3 nearest = corners[0];
  bool is_over_face = length_of(normal) > 0;
  for (int i = 0; i < 3; ++i) {
    const io::Vector3& from = corners[i];
    const io::Vector3& to = corners[(i + 1) % 3];
    is_over_face =
        is_over_face && inner(cross(stepped(to, -1, from), stepped(point, -1, from)), normal) > 0;
    const io::Vector3 on_side = nearest_on_segment(from, to, point);
    if (distance_between(on_side, point) < distance_between(nearest, point)) nearest = on_side;
  }
  if (!is_over_face) return nearest;
  return stepped(point, inner(stepped(corners[0], -1, point), normal) / inner(normal, normal),
                 normal);
}

std::vector<io::Vector3> cut_at_zero(const Corners& corners) {
  std::vector<io::Vector3> ends;
  for (int i = 0; i < 3; ++i) {
    const io::Vector3& from = corners[i];
    const io::Vector3& to = corners[(i + 1) % 3];
    if ((from[2] > 0) == (to[2] > 0)) continue;
    ends.push_back(stepped(from, from[2] / (from[2] - to[2]), stepped(to, -1, from)));
  }
  return ends;
}

void offer_mesh_feet(const GridMesh& placed, int dimensions, std::span<const io::Vector3> points,
                     const OfferFoot& offer) {
  // Sorted along the axis on which they are most spread, few points are near any one triangle.
  io::Cuboid bounds;
  for (int axis = 0; axis < 3; ++axis) {
    const auto [least, most] = std::ranges::minmax(points, {}, [&](auto& p) { return p[axis]; });
    bounds.min[axis] = least[axis];
    bounds.max[axis] = most[axis];
  }
  const int sweep = std::ranges::max(std::array{0, 1, 2}, {},
                                     [&](int axis) { return bounds.max[axis] - bounds.min[axis]; });
  const auto place_of = [&](std::size_t index) { return points[index][sweep]; };
  std::vector<std::size_t> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, place_of);

  for (const auto& [a, b, c] : placed.mesh.triangles) {
    const Corners corners{placed.position(a), placed.position(b), placed.position(c)};
    io::Vector3 low;
    io::Vector3 high;
    bool is_near = true;
    for (int axis = 0; axis < 3; ++axis) {
      low[axis] = std::min({corners[0][axis], corners[1][axis], corners[2][axis]}) - foot_reach;
      high[axis] = std::max({corners[0][axis], corners[1][axis], corners[2][axis]}) + foot_reach;
      is_near = is_near && low[axis] <= bounds.max[axis] && high[axis] >= bounds.min[axis];
    }
    if (!is_near) continue;
    const io::Vector3 normal =
        cross(stepped(corners[1], -1, corners[0]), stepped(corners[2], -1, corners[0]));
    for (auto next = std::ranges::lower_bound(order, low[sweep], {}, place_of);
         next != order.end() && place_of(*next) <= high[sweep]; ++next) {
      const io::Vector3& point = points[*next];
      const auto is_beside = [&](int axis) {
        return point[axis] < low[axis] || point[axis] > high[axis];
      };
      if (is_beside(0) || is_beside(1) || is_beside(2)) continue;
      if (dimensions == 3) {
        offer(*next, nearest_on_triangle(corners, normal, point), normal);
      } else if (const std::vector<io::Vector3> ends = cut_at_zero(corners); !ends.empty()) {
        const io::Vector3 foot = nearest_on_segment(ends[0], ends[1], point);
        offer(*next, {foot[0], foot[1], 0}, {normal[0], normal[1], 0});
      }
    }
  }
}

}  // namespace lbm::solver
