#include "solver/moving/body_box.hpp"

#include "codegen/moving_wall.hpp"

namespace lbm::solver {

BodyBox::BodyBox(const Problem& problem, const MovingShape& shape)
    : problem_(problem),
      shape_(shape),
      motion_(problem.setup.moving_bodies[shape.body].motion.value()),
      margin_(MovingShape::point_reach + (motion_.turning ? 1.25 : 0) +
              codegen::drag_reach(problem.physics)) {
  const io::Domain& grid = problem.setup.domain;
  const std::vector<io::Vector3> arms = swept_arms(shape, motion_);
  const double radius = length_of(std::ranges::max(arms, {}, length_of));
  for (int axis = 0; axis < 3; ++axis) {
    size_[axis] = grid.cells[axis];
    if (shape.endless[axis]) continue;
    const auto [first, last] =
        std::ranges::minmax(arms, {}, [&](const io::Vector3& arm) { return arm[axis]; });
    const auto [low, high] =
        motion_.is_free() ? std::array{-radius, radius} : std::array{first[axis], last[axis]};
    const std::int64_t needed = std::llround(high - low + 2 * margin_) + 1;
    size_[axis] = grid.periodic[axis] ? std::min(needed, size_[axis]) : needed;
    low_[axis] = (low + high - static_cast<double>(size_[axis])) / 2;
  }
}

comm::Index3 BodyBox::low_at(const io::Vector3& position) const {
  comm::Index3 low{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!shape_.endless[axis])
      low[axis] = std::llround(std::clamp(position[axis] + low_[axis], -0x1p29, 0x1p30));
  }
  return low;
}

std::vector<comm::Index3> BodyBox::tiles(const comm::Box& block) const {
  const io::Domain& grid = problem_.setup.domain;
  const std::array<int, 3> tile = codegen::drag_tile(grid.dimensions);
  comm::Box all;
  for (int axis = 0; axis < 3; ++axis) all.high[axis] = (size_[axis] - 1) / tile[axis] + 1;
  std::vector<bool> is_reached(all.volume(), motion_.is_free());
  for (const io::Vector3& arm :
       motion_.is_free() ? std::vector<io::Vector3>{} : swept_arms(shape_, motion_)) {
    comm::Box near = all;
    for (int axis = 0; axis < 3; ++axis) {
      if (shape_.endless[axis]) continue;
      near.low[axis] = std::llround(std::floor((arm[axis] - low_[axis] - margin_) / tile[axis]));
      near.high[axis] =
          std::llround(std::floor((arm[axis] - low_[axis] + margin_) / tile[axis])) + 1;
    }
    comm::for_each_cell(comm::intersection(near, all),
                        [&](const comm::Index3& each) { is_reached[all.index_of(each)] = true; });
  }
  const comm::Index3 low = low_at(shape_.centre);
  std::vector<comm::Index3> corners;
  comm::for_each_cell(all, [&](comm::Index3 corner) {
    bool is_needed = is_reached[all.index_of(corner)];
    for (int axis = 0; axis < 3; ++axis) {
      corner[axis] *= tile[axis];
      const bool stays = shape_.endless[axis] || (!grid.periodic[axis] && !motion_.is_free() &&
                                                  !motion_.displacement[axis]);
      const std::int64_t first = low[axis] + corner[axis];
      is_needed = is_needed &&
                  !(stays && (first >= block.high[axis] || first + tile[axis] <= block.low[axis]));
    }
    if (is_needed) corners.push_back(corner);
  });
  return corners;
}

}  // namespace lbm::solver
