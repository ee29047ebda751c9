#include "comm/sample_grid.hpp"

namespace lbm::comm {

Box SampleGrid::points_in(const Box& cells) const {
  const Box within = intersection(cells, region).relative_to(region.low);
  Box points;
  for (int axis = 0; axis < 3; ++axis) {
    points.low[axis] = (within.low[axis] + stride[axis] - 1) / stride[axis];
    points.high[axis] = (within.high[axis] + stride[axis] - 1) / stride[axis];
  }
  return points;
}

Index3 SampleGrid::cell_of(const Index3& point) const {
  Index3 cell = region.low;
  for (int axis = 0; axis < 3; ++axis) cell[axis] += point[axis] * stride[axis];
  return cell;
}

Box SampleGrid::cells_under(const Box& points) const {
  if (points.empty()) return {};
  return {cell_of(points.low), box_at(cell_of(moved(points.high, {-1, -1, -1}))).high};
}

SampleGrid SampleGrid::thinned(std::int64_t most_points, std::optional<int> spared_axis) const {
  SampleGrid grid = *this;
  while (grid.points().volume() > most_points) {
    Index3 counts = grid.points().extent();
    if (spared_axis) counts[*spared_axis] = 0;
    ++grid.stride[std::ranges::max_element(counts) - counts.begin()];
  }
  return grid;
}

}  // namespace lbm::comm
