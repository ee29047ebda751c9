#include "io/case/reader/positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace lbm::io::sections {

double cells_from_origin(const Domain& domain, int axis, double coordinate) {
  return (coordinate - domain.origin[axis]) / domain.spacing;
}

double read_coordinate(const Entry& entry, const Domain& domain, int axis) {
  const double value = entry.number();
  const double low = domain.origin[axis];
  const double high = low + domain.size[axis];
  const double slack = 1e-6 * domain.size[axis];
  if (value < low - slack || value > high + slack) {
    entry.fail(
        fmt::format("{} = {} is outside the domain; give {} to {}", "xyz"[axis], value, low, high));
  }
  return std::clamp(value, low, high);
}

std::int64_t layer_holding(const Domain& domain, int axis, double coordinate) {
  const double layer = std::floor(cells_from_origin(domain, axis, coordinate) + position_slack);
  return std::min(static_cast<std::int64_t>(layer), domain.cells[axis] - 1);
}

Vector3 read_point(const Entry& entry, const Domain& domain) {
  Vector3 point{};
  const std::vector<Entry> components = entry.components();
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    point[axis] = read_coordinate(components[axis], domain, axis);
  }
  return point;
}

comm::Box read_region(const Entry& region, const Domain& domain) {
  region.allow({"min", "max"});
  Vector3 top = domain.origin;
  for (int axis = 0; axis < domain.dimensions; ++axis) top[axis] += domain.size[axis];
  const Vector3 min = region.get_vector("min", domain.origin).vector();
  const Vector3 max = region.get_vector("max", top).vector();
  comm::Box box{{}, domain.cells};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double low = std::max(min[axis], domain.origin[axis]);
    const double high = std::min(max[axis], top[axis]);
    if (high < low) {
      region.fail(fmt::format("{} to {} along {} holds no cell; give a range within {} to {}",
                              min[axis], max[axis], "xyz"[axis], domain.origin[axis], top[axis]));
    }
    box.low[axis] =
        std::llround(std::ceil(cells_from_origin(domain, axis, low) - 0.5 - position_slack));
    box.high[axis] =
        std::llround(std::floor(cells_from_origin(domain, axis, high) + 0.5 + position_slack));
    if (box.high[axis] <= box.low[axis]) {
      box.low[axis] = layer_holding(domain, axis, (low + high) / 2);
      box.high[axis] = box.low[axis] + 1;
    }
  }
  return box;
}

}  // namespace lbm::io::sections
