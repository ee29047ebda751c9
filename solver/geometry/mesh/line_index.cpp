#include "solver/geometry/mesh/line_index.hpp"

#include <numeric>
#include <tuple>

namespace lbm::solver {

LineIndex LineIndex::over(const codegen::Velocity& velocity, const comm::Box& bounds, int most) {
  int shift = tick_bits;
  while (std::ranges::max(bounds.extent()) >> shift > most) ++shift;
  comm::Box region;
  for (int axis = 0; axis < 3; ++axis) {
    region.low[axis] = bounds.low[axis] >> shift;
    region.high[axis] = (bounds.high[axis] >> shift) + 2;
  }
  return {velocity, region, shift - tick_bits};
}

void LineIndex::build(const GridMesh& placed, std::span<const std::uint32_t> triangles) {
  for (const std::uint32_t triangle : triangles) {
    TickTriangle corners = placed.corners(triangle);
    for (comm::Index3& corner : corners) {
      for (std::int64_t& tick : corner) tick >>= coarseness_;
    }
    caster_.cast(corners, [&](const comm::Index3& place, double fraction) {
      crossings_.push_back({caster_.line_of(place), placed.shell_of[triangle],
                            static_cast<std::int32_t>(place[2]), static_cast<float>(fraction),
                            triangle});
    });
  }
  std::ranges::sort(crossings_, {}, [](const Crossing& c) {
    return std::tie(c.line, c.shell, c.before, c.fraction);
  });
  firsts_.resize(line_count() + 1);
  for (const Crossing& crossing : crossings_) ++firsts_[crossing.line + 1];
  std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
}

}  // namespace lbm::solver
