#include "solver/setup/end_profile.hpp"

#include <numeric>

#include "solver/geometry/vectors.hpp"
#include "solver/setup/cross_section.hpp"

namespace lbm::solver {
namespace {

/// A grid of its own in the end's plane, so that the profile does not depend on the lattice.
class SectionGrid {
 public:
  explicit SectionGrid(const io::DuctEnd& end)
      : origin_(end.centre), axes_(tangents_of(end.normal)) {
    double perimeter = 0;
    double reach = 0;
    for (const auto& [from, to] : end.outline) {
      perimeter += distance_between(from, to);
      reach = std::max({reach, distance_between(from, origin_), distance_between(to, origin_)});
    }
    spacing_ = std::max(end.area / perimeter / 24, reach / 500);
    side_ = 2 * static_cast<std::int64_t>(reach / spacing_) + 6;
    // Off the centre, so that no line of the grid runs along an edge.
    for (const io::Vector3& axis : axes_)
      origin_ = stepped(origin_, -(0.5 * static_cast<double>(side_) - 0.37) * spacing_, axis);
  }

  std::int64_t side() const { return side_; }
  double cell_area() const { return spacing_ * spacing_; }

  std::array<double, 2> place_of(const io::Vector3& point) const {
    const io::Vector3 offset = stepped(point, -1, origin_);
    return {inner(offset, axes_[0]) / spacing_, inner(offset, axes_[1]) / spacing_};
  }

 private:
  io::Vector3 origin_;
  std::array<io::Vector3, 2> axes_;
  double spacing_ = 1;
  std::int64_t side_ = 0;
};

/// For each line of the grid along an axis, where it crosses the outline, in rising order.
std::vector<std::vector<double>> outline_crossings(const io::DuctEnd& end, const SectionGrid& grid,
                                                   int axis) {
  std::vector<std::vector<double>> lines(grid.side());
  for (const auto& [start, finish] : end.outline) {
    std::array from = grid.place_of(start);
    std::array to = grid.place_of(finish);
    if (from[1 - axis] > to[1 - axis]) std::swap(from, to);
    for (auto line = static_cast<std::int64_t>(std::ceil(from[1 - axis]));
         static_cast<double>(line) < to[1 - axis]; ++line) {
      const double share =
          (static_cast<double>(line) - from[1 - axis]) / (to[1 - axis] - from[1 - axis]);
      lines[line].push_back(std::lerp(from[axis], to[axis], share));
    }
  }
  for (std::vector<double>& line : lines) std::ranges::sort(line);
  return lines;
}

/// For each point of the grid, x fastest.
std::vector<double> speeds_on(const io::DuctEnd& end, const SectionGrid& grid) {
  const std::int64_t side = grid.side();
  const std::array lines{outline_crossings(end, grid, 0), outline_crossings(end, grid, 1)};
  std::vector<std::int64_t> numbers(side * side, -1);
  std::vector<std::int64_t> inside;
  for (std::int64_t point = 0; point < side * side; ++point) {
    const std::vector<double>& row = lines[0][point / side];
    if ((std::ranges::lower_bound(row, static_cast<double>(point % side)) - row.begin()) % 2 == 0)
      continue;
    numbers[point] = std::ssize(inside);
    inside.push_back(point);
  }
  std::vector<SectionCell> cells(inside.size());
  for (const std::int64_t point : inside) {
    const std::array place{point % side, point / side};
    for (int slot = 0; slot < 4; ++slot) {
      const int axis = slot / 2;
      const int sign = slot % 2 == 0 ? -1 : 1;
      SectionCell& cell = cells[numbers[point]];
      cell.neighbours[slot] = numbers[point + sign * (axis == 0 ? 1 : side)];
      if (cell.neighbours[slot] >= 0) continue;
      double distance = 1;
      for (const double crossing : lines[axis][place[1 - axis]]) {
        const double ahead = sign * (crossing - static_cast<double>(place[axis]));
        if (ahead >= 0) distance = std::min(distance, ahead);
      }
      cell.wall_distances[slot] = std::max(distance, 1e-3);
    }
  }
  const std::vector<double> solved = developed_profile(cells);
  const double scale = end.area / (grid.cell_area() * static_cast<double>(cells.size()));
  std::vector<double> speeds(side * side);
  for (const std::int64_t point : inside) speeds[point] = scale * solved[numbers[point]];
  return speeds;
}

}  // namespace

EndProfile developed_profile_of(const io::DuctEnd& end, int dimensions) {
  if (dimensions == 2) {
    const auto parabola = [centre = end.centre, across = tangents_of(end.normal)[0],
                           width = end.area](const io::Vector3& point) {
      return std::max(1.5 - 6 * std::pow(inner(stepped(point, -1, centre), across) / width, 2),
                      0.0);
    };
    return {io::Formula::computed(parabola), 1.5};
  }
  const SectionGrid grid(end);
  std::vector<double> speeds = speeds_on(end, grid);
  const double peak = std::ranges::max(speeds);
  const auto between_points = [grid, speeds = std::move(speeds)](const io::Vector3& point) {
    const auto [x, y] = grid.place_of(point);
    if (std::min(x, y) < 0 || std::max(x, y) >= static_cast<double>(grid.side() - 1)) return 0.0;
    const double* low =
        &speeds[static_cast<std::int64_t>(y) * grid.side() + static_cast<std::int64_t>(x)];
    const double* high = low + grid.side();
    const double along = x - std::floor(x);
    return std::lerp(std::lerp(low[0], low[1], along), std::lerp(high[0], high[1], along),
                     y - std::floor(y));
  };
  return {io::Formula::computed(between_points), peak};
}

}  // namespace lbm::solver
