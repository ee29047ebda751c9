#include "solver/observers/quantities.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace lbm::solver {

comm::Box SampleGrid::points_in(const comm::Box& cells) const {
  const comm::Box within = comm::intersection(cells, region).relative_to(region.low);
  comm::Box points;
  for (int axis = 0; axis < 3; ++axis) {
    points.low[axis] = (within.low[axis] + stride[axis] - 1) / stride[axis];
    points.high[axis] = (within.high[axis] + stride[axis] - 1) / stride[axis];
  }
  return points;
}

comm::Index3 SampleGrid::cell_of(const comm::Index3& point) const {
  comm::Index3 cell = region.low;
  for (int axis = 0; axis < 3; ++axis) cell[axis] += point[axis] * stride[axis];
  return cell;
}

int components_of(const std::string& quantity) {
  return quantity == "velocity" || quantity == "vorticity" ? 3 : 1;
}

QuantityReader::QuantityReader(const RunView& run, const std::vector<std::string>& quantities,
                               const SampleGrid& grid)
    : run_(run), grid_(grid) {
  const int width = run.simulation.values_per_cell();
  std::map<std::string, int> first{{"pressure", CellValue::density_excess},
                                   {"velocity", CellValue::velocity},
                                   {"ux", CellValue::velocity},
                                   {"uy", CellValue::velocity + 1},
                                   {"uz", CellValue::velocity + 2},
                                   {"speed", width + speed},
                                   {"q_criterion", width + q_criterion},
                                   {"vorticity", width + vorticity}};
  for (int value = CellValue::scalars; value < width; ++value) {
    first[run.setup().scalars.at(value - CellValue::scalars).name] = value;
  }
  for (const std::string& quantity : quantities) {
    for (int i = 0; i < components_of(quantity); ++i) picks_.push_back(first.at(quantity) + i);
  }
  if (std::ranges::any_of(picks_, [&](int pick) { return pick >= width + q_criterion; })) {
    gradients_.emplace(run);
  }
}

std::int64_t QuantityReader::piece() const {
  constexpr std::int64_t cells = 1 << 20;
  // Differences need the cells between the points as well.
  return gradients_ ? std::max<std::int64_t>(1, cells / comm::product(grid_.stride)) : cells / 4;
}

std::vector<double> QuantityReader::read(const comm::Box& points) {
  const comm::Box cells{
      grid_.cell_of(points.low),
      comm::moved(grid_.cell_of(comm::moved(points.high, {-1, -1, -1})), {1, 1, 1})};
  const int width = run_.simulation.values_per_cell();
  const CellPatch patch =
      gradients_ ? read_patch(run_, comm::intersection(cells.grown(3), run_.walls.block))
                 : read_patch(run_, cells, grid_.stride);

  std::vector<double> records(points.volume() * (picks_.size() + 1));
  std::vector<double> known(width + derived_count);
  const std::span derived = std::span(known).subspan(width);
  const double* velocity = &known[CellValue::velocity];
  const bool wants_speed = std::ranges::count(picks_, width + speed) > 0;
  std::int64_t index = 0;
  comm::for_each_cell(points, [&](const comm::Index3& point) {
    const comm::Index3 cell = grid_.cell_of(point);
    double* record = &records[index * (picks_.size() + 1)];
    std::copy_n(gradients_ ? patch.at(cell) : &patch.values[index * width], width, known.begin());
    ++index;
    if (run_.walls.is_solid(cell)) {
      record[picks_.size()] = 1;
      return;
    }
    if (wants_speed) derived[speed] = std::hypot(velocity[0], velocity[1], velocity[2]);
    if (gradients_) {
      const VelocityGradient gradient = gradients_->at(cell, patch);
      derived[q_criterion] = q_criterion_of(gradient);
      std::ranges::copy(vorticity_of(gradient), derived.begin() + vorticity);
    }
    for (const int pick : picks_) *record++ = known[pick];
  });
  return records;
}

}  // namespace lbm::solver
