#include "solver/observers/level_reader.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "comm/records.hpp"
#include "solver/observers/quantities.hpp"

namespace lbm::solver {
namespace {

/// Every rank gets as many, of which the last may be empty.
std::vector<comm::Box> pieces_in_step(const comm::Box& box, std::int64_t most_cells,
                                      const comm::World& world) {
  std::vector<comm::Box> pieces;
  comm::for_each_piece(box, most_cells, [&](const comm::Box& piece) { pieces.push_back(piece); });
  pieces.resize(world.max(std::ssize(pieces)));
  return pieces;
}

LevelReader::ReadOwn present_state(const RunView& run, const std::vector<io::Field>& fields) {
  const auto readers = std::make_shared<std::deque<QuantityReader>>();
  for (const RunView& level : run.levels())
    readers->emplace_back(level, fields, comm::SampleGrid{{{}, level.setup().domain.cells}});
  return [readers](int level, const comm::Box& cells) { return (*readers)[level].read(cells); };
}

/// Van Leer's monotonized central slope, or the one that there is.
double limited_slope(std::optional<double> behind, std::optional<double> ahead) {
  if (!behind || !ahead) return behind.value_or(ahead.value_or(0));
  if (*behind * *ahead <= 0) return 0;
  return std::copysign(
      std::min({2 * std::abs(*behind), 2 * std::abs(*ahead), std::abs(*behind + *ahead) / 2}),
      *ahead);
}

}  // namespace

LevelReader::LevelReader(const RunView& run, std::vector<io::Field> fields, ReadOwn read_own)
    : run_(run),
      fields_(std::move(fields)),
      width_(io::components_in(fields_)),
      read_own_(std::move(read_own)) {}

LevelReader::LevelReader(const RunView& run, const std::vector<io::Field>& fields)
    : LevelReader(run, fields, present_state(run, fields)) {}

void LevelReader::append_own(int level, const comm::Box& cells, std::vector<double>& values) const {
  if (cells.empty()) return;
  const QuantityBytes bytes = read_own_(level, cells);
  std::size_t first = values.size();
  values.resize(first + cells.volume() * width_);
  for (std::size_t index = 0; index < fields_.size(); ++index) {
    const auto& [name, components, type] = fields_[index];
    const std::vector<double> numbers =
        type ? to_numbers(bytes[index], *type) : std::vector<double>{};
    for (std::int64_t cell = 0; cell < cells.volume(); ++cell) {
      double* target = &values[first + cell * width_];
      if (type) std::copy_n(&numbers[cell * components], components, target);
      if (!type) *target = static_cast<double>(bytes[index][cell]);
    }
    first += components;
  }
}

std::vector<double> LevelReader::fetch(int level, const comm::Box& cells) const {
  const comm::World& world = run_.world;
  const comm::Decomposition& cut = run_.problem.at_level(level).decomposition;
  const std::vector<comm::Box> wanted = comm::gather_records(std::vector{cells}, world);
  std::vector<std::vector<double>> given(world.size());
  world.together([&] {
    for (int rank = 0; rank < world.size(); ++rank)
      append_own(level, comm::intersection(wanted[rank], cut.block(world.rank())), given[rank]);
  });
  const std::vector<double> got =
      world.size() == 1 ? std::move(given.front()) : comm::deliver_records(given, world);
  std::vector<double> values(cells.volume() * width_);
  for (std::int64_t cell = 1; cell <= cells.volume(); ++cell) values[cell * width_ - 1] = 1;
  auto next = got.begin();
  for (const int rank : cut.owners(cells)) {
    const comm::Box part = comm::intersection(cells, cut.block(rank));
    comm::for_each_piece(part, part.extent()[0], [&](const comm::Box& row) {
      std::copy_n(next, row.volume() * width_, &values[cells.index_of(row.low) * width_]);
      next += row.volume() * width_;
    });
  }
  return values;
}

// `sums` has, for each cell, the values times the share of it that is fluid, and then that share.
// The same for the solid follows after all the cells, since a solid may conduct.
void LevelReader::add_finer(int level, int source, const comm::Box& cells,
                            std::vector<double>& sums) const {
  const int dimensions = run_.problem.physics.dimensions;
  const comm::CellSet& owned = run_.problem.at_level(source).cells->owned;
  const double share = std::ldexp(1.0, dimensions * (level - source));
  const comm::Box all =
      comm::intersection(cells.scaled(dimensions, source - level), owned.bounds());
  for (const comm::Box& piece : pieces_in_step(all, 1 << 19, run_.world)) {
    const std::vector<double> values = fetch(source, piece);
    owned.for_each_cell(piece, [&](const comm::Index3& cell) {
      const double* own = &values[piece.index_of(cell) * width_];
      const comm::Index3 holder = comm::box_at(cell).scaled(dimensions, level - source).low;
      double* sum =
          &sums[(cells.index_of(holder) + (own[width_ - 1] != 0 ? cells.volume() : 0)) * width_];
      for (std::int64_t k = 0; k + 1 < width_; ++k) sum[k] += share * own[k];
      sum[width_ - 1] += share;
    });
  }
}

void LevelReader::add_coarser(int level, int source, const comm::Box& cells,
                              std::vector<double>& sums) const {
  const int dimensions = run_.problem.physics.dimensions;
  const comm::CellSet& owned = run_.problem.at_level(source).cells->owned;
  const comm::Box parents =
      cells.empty() ? cells
                    : comm::intersection(cells.scaled(dimensions, source - level), owned.bounds());
  const comm::Box around = parents.empty() ? comm::Box{} : parents.grown(dimensions);
  const std::vector<double> values = fetch(source, around);
  const double ratio = std::ldexp(1.0, source - level);
  std::vector<io::Vector3> slopes(width_);
  owned.for_each_cell(parents, [&](const comm::Index3& parent) {
    const double* own = &values[around.index_of(parent) * width_];
    const bool is_solid = own[width_ - 1] != 0;
    const auto rise_to = [&](int side, std::int64_t k) -> std::optional<double> {
      const double* next =
          &values[around.index_of(comm::moved(parent, comm::step_towards(side))) * width_];
      if (is_solid || next[width_ - 1] != 0) return std::nullopt;
      return side % 2 == 0 ? own[k] - next[k] : next[k] - own[k];
    };
    for (std::int64_t k = 0; k + 1 < width_; ++k) {
      for (int axis = 0; axis < dimensions; ++axis)
        slopes[k][axis] = limited_slope(rise_to(2 * axis, k), rise_to(2 * axis + 1, k));
    }
    const comm::Box children = comm::box_at(parent).scaled(dimensions, level - source);
    comm::for_each_cell(comm::intersection(children, cells), [&](const comm::Index3& cell) {
      double* sum = &sums[(cells.index_of(cell) + (is_solid ? cells.volume() : 0)) * width_];
      std::copy_n(own, width_ - 1, sum);
      sum[width_ - 1] = 1;
      for (int axis = 0; axis < dimensions; ++axis) {
        const double offset =
            (static_cast<double>(cell[axis] - children.low[axis]) + 0.5) * ratio - 0.5;
        for (std::int64_t k = 0; k + 1 < width_; ++k) sum[k] += offset * slopes[k][axis];
      }
    });
  });
}

std::vector<double> LevelReader::resample_cells(int level, const comm::Box& cells) const {
  std::vector<double> values(2 * cells.volume() * width_);
  for (int source = 0; source < run_.problem.levels(); ++source)
    source < level ? add_coarser(level, source, cells, values)
                   : add_finer(level, source, cells, values);
  for (std::int64_t cell = 0; cell < cells.volume(); ++cell) {
    const std::span own = std::span(values).subspan(cell * width_, width_);
    const bool is_solid = own.back() < 0.5;
    if (is_solid) std::copy_n(&values[(cell + cells.volume()) * width_], width_, own.begin());
    const double share = own.back();
    for (double& value : own) value = share > 0 ? value / share : 0;
    own.back() = is_solid ? 1 : 0;
  }
  values.resize(cells.volume() * width_);
  return values;
}

std::vector<double> LevelReader::resample(int level, const comm::SampleGrid& grid,
                                          const comm::Box& points) const {
  // The cells between two layers of points are not read.
  const std::int64_t layer = points.extent()[0] * points.extent()[1];
  std::int64_t most_points = std::max<std::int64_t>(1, (1 << 19) / grid.stride[0] / grid.stride[1]);
  if (grid.stride[2] > 1) most_points = std::clamp<std::int64_t>(layer, 1, most_points);
  std::vector<double> values;
  for (const comm::Box& piece : pieces_in_step(points, most_points, run_.world)) {
    const comm::Box cells = grid.cells_under(piece);
    const std::vector<double> all = resample_cells(level, cells);
    comm::for_each_cell(piece, [&](const comm::Index3& point) {
      const auto first = all.begin() + cells.index_of(grid.cell_of(point)) * width_;
      values.insert(values.end(), first, first + width_);
    });
  }
  return values;
}

}  // namespace lbm::solver
