#include "solver/geometry/shape.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

void cut_remaining_links(Imprint& imprint, const codegen::Velocity& velocity,
                         std::vector<LinkCut>& cuts) {
  const comm::Box& region = imprint.region;
  comm::Box rows = imprint.starts(velocity);
  if (rows.empty()) return;
  const std::int64_t length = rows.extent()[0];
  rows.high[0] = rows.low[0] + 1;
  const std::int64_t hop = region.index_of(comm::moved(region.low, velocity));
  const SurfaceHit half_way{0.5,
                            unit_normal({1.0 * velocity[0], 1.0 * velocity[1], 1.0 * velocity[2]})};
  const std::uint8_t* inside = imprint.inside.data();
  const std::size_t known = cuts.size();
  std::size_t next = 0;
  comm::for_each_cell(rows, [&](const comm::Index3& first) {
    constexpr int word = 8;
    const std::int64_t end = region.index_of(first) + length;
    for (std::int64_t start = end - length; start < end; ++start) {
      while (start + word < end && std::memcmp(inside + start, inside + start + hop, word) == 0) {
        start += word;
      }
      if (inside[start] == inside[start + hop]) continue;
      while (next < known && cuts[next].start < start) ++next;
      if (next == known || cuts[next].start != start) cuts.push_back({start, half_way, half_way});
    }
  });
  std::ranges::inplace_merge(cuts, cuts.begin() + static_cast<std::ptrdiff_t>(known), {},
                             &LinkCut::start);
}

}  // namespace

bool LinkCut::only_touches() const {
  if (last.fraction - first.fraction > 2e-3) return false;
  // Faces of a very thin plate are parallel; each shape gives them opposite normals.
  float alignment = 0;
  for (int axis = 0; axis < 3; ++axis) alignment += first.normal[axis] * last.normal[axis];
  return alignment > -0.9F;
}

comm::Box Imprint::starts(const codegen::Velocity& velocity) const {
  const comm::Offset back = comm::reversed(velocity);
  return comm::intersection(region,
                            {comm::moved(region.low, back), comm::moved(region.high, back)});
}

Imprint imprint_of(const Shape& shape, const comm::Box& region, const codegen::Lattice& lattice) {
  Imprint imprint(region, lattice);
  shape.press(imprint, lattice);
  parallel_for(std::ssize(imprint.cuts), [&](std::int64_t pair) {
    cut_remaining_links(imprint, lattice.velocities[2 * pair + 1], imprint.cuts[pair]);
  });
  return imprint;
}

io::Vector3 in_cells(const io::Vector3& point, const io::Domain& domain) {
  io::Vector3 result;
  for (int axis = 0; axis < 3; ++axis) {
    result[axis] = axis < domain.dimensions
                       ? (point[axis] - domain.origin[axis]) / domain.spacing - 0.5
                       : point[axis] / domain.spacing;
  }
  return result;
}

std::array<float, 3> unit_normal(const io::Vector3& normal) {
  const double length =
      std::sqrt(normal[0] * normal[0] + normal[1] * normal[1] + normal[2] * normal[2]);
  return {static_cast<float>(normal[0] / length), static_cast<float>(normal[1] / length),
          static_cast<float>(normal[2] / length)};
}

}  // namespace lbm::solver
