#include "solver/audit/extremes.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solver/audit/divergence.hpp"
#include "solver/observers/cell_values.hpp"

namespace lbm::solver {
namespace {

constexpr std::int64_t most_line_cells = 1 << 18;
constexpr int flow_values = CellValue::scalars;

comm::SampleGrid lines_along(int axis, const comm::Box& cells) {
  return comm::SampleGrid{cells}.thinned(std::max(most_line_cells, cells.extent()[axis]), axis);
}

/// Of five cells `stride` values apart. A solid cell reads 0, and is no part of an oscillation.
double oscillation_from(const double* value, std::int64_t stride) {
  double least = INFINITY;
  const double sign = value[stride] > value[0] ? 1 : -1;
  for (int i = 0; i < 4; ++i, value += stride) {
    const double rise = (i % 2 == 0 ? sign : -sign) * (value[stride] - value[0]);
    if (rise <= 0 || value[0] == 0 || value[stride] == 0) return 0;
    least = std::min(least, rise);
  }
  return least;
}

void add_extremes(const RunView& run, FlowExtremes& extremes) {
  const io::Domain& domain = run.setup().domain;
  const comm::Box bounds = run.problem.bounds();
  std::optional<SharedFlow> flow;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const comm::SampleGrid grid = lines_along(axis, bounds);
    const comm::Box points = grid.points();
    if (axis == 0 || bounds.volume() > most_line_cells) flow.emplace(run, grid);
    comm::Index3 next{};
    next[axis] = 1;
    const std::int64_t stride = points.index_of(next) * flow_values;
    comm::for_each_cell(points, [&](const comm::Index3& point) {
      const double* own = flow->at(point);
      const double* u = own + CellValue::velocity;
      if (std::all_of(own, own + flow_values, [](double value) { return value == 0; })) return;
      comm::Index3 cell = grid.cell_of(point);
      if (!run.problem.owns(cell)) return;
      if (const double excess = own[CellValue::density_excess]; excess != 0) {
        extremes.density.offer({std::abs(excess), cell, domain.level});
        extremes.lowest_density = std::min(extremes.lowest_density, excess);
        extremes.highest_density = std::max(extremes.highest_density, excess);
      }
      extremes.speed.offer(
          {std::sqrt(u[0] * u[0] + u[1] * u[1] + u[2] * u[2]), cell, domain.level});
      if (cell[axis] + 4 >= bounds.high[axis]) return;
      cell[axis] += 2;
      for (int component = 0; component < domain.dimensions; ++component) {
        extremes.oscillation.offer({oscillation_from(u + component, stride), cell, domain.level});
      }
    });
  }
}

}  // namespace

std::string place_in_words(const RunView& run, const Extreme& extreme) {
  return cell_in_words(run.setup().domain.at_level(extreme.level), extreme.cell);
}

Extreme largest_on_any_rank(const Extreme& own, const RunView& run) {
  const double size = run.world.max(own.size);
  if (size == 0) return {};
  const comm::Box domain{{}, run.setup().domain.cells};
  const std::int64_t own_index = own.size == size ? domain.index_of(own.cell) : INT64_MAX;
  return {size, domain.cell_at(run.world.min(own_index)), run.problem.level()};
}

// A stride that shares no factor with the rows' length meets a face across x as often as any other.
CellSample::CellSample(const RunView& run, std::int64_t count)
    : domain_{{}, run.setup().domain.cells}, stride_(run.world.sum(count) / most_cells + 1) {
  while (std::gcd(stride_, domain_.high[0]) > 1) ++stride_;
}

SharedFlow::SharedFlow(const RunView& run, const comm::SampleGrid& grid) : points_(grid.points()) {
  const comm::Box own = grid.points_in(run.walls.block);
  const comm::Box cells{grid.cell_of(own.low),
                        comm::intersection(grid.region, run.walls.block).high};
  if (!own.empty()) values_ = run.level().read_cells(cells, grid.stride);
  const int width = run.level().values_per_cell();
  if (own != points_ || width != flow_values) {
    const std::vector<double> read =
        std::exchange(values_, std::vector<double>(points_.volume() * flow_values));
    comm::for_each_cell(own, [&](const comm::Index3& point) {
      std::copy_n(&read[own.index_of(point) * width], flow_values,
                  &values_[points_.index_of(point) * flow_values]);
    });
  }
  run.world.share(values_);
}

FlowExtremes find_extremes(const RunView& run) {
  FlowExtremes extremes;
  for (const RunView& level : run.levels()) add_extremes(level, extremes);
  return extremes;
}

}  // namespace lbm::solver
