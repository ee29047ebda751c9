#include "solver/live/whole_fields.hpp"

#include <fmt/format.h>

#include "io/case/text/words.hpp"
#include "io/fields/cell_file.hpp"
#include "solver/observers/level_reader.hpp"
#include "solver/observers/quantities.hpp"
#include "solver/state/state_transfer.hpp"

namespace lbm::solver {
namespace {

void require_field(const RunView& run, const std::string& name, io::text::Words known) {
  if (!run.setup().fluid)
    std::erase_if(known, [](const std::string& each) { return each != "solid"; });
  for (const io::Scalar& scalar : run.setup().scalars) known.push_back(scalar.name);
  run.world.together([&] {
    if (!io::text::is_among(name, known))
      throw InputError(fmt::format("{} is no field here; use {}", io::text::excerpt(name),
                                   io::text::alternatives(known)));
  });
}

/// Values for a whole grid, beside those that it has now.
class NewValues {
 public:
  /// Collective.
  NewValues(const RunView& run, const std::string& name, int level, std::span<const double> values)
      : grid_(run.problem.at_level(level).setup.domain),
        components_(components_of(name)),
        values_(values),
        solid_(read_whole_field(run, "solid", level).values) {
    const WholeField present = read_whole_field(run, name, level);
    present_ = to_numbers(present.values, present.field.type.value());
    const auto fluid_cells = static_cast<double>(std::ranges::count(solid_, std::byte{0}));
    for (std::size_t i = 0; components_ == 1 && i < values.size(); ++i)
      mean_change_ += solid_[i] == std::byte{0} ? (values[i] - present_[i]) / fluid_cells : 0;
  }

  /// For a cell of any level: linear between the centres of the cells round it that are solid, or
  /// else of those that are not. None if those are unchanged, so that the cell keeps its detail.
  std::optional<io::Vector3> at(int level, const comm::Index3& cell, bool is_solid,
                                double present) const {
    comm::Box corners = comm::box_at(cell);
    io::Vector3 place = vector_of(cell);
    for (int axis = 0; level != grid_.level && axis < grid_.dimensions; ++axis) {
      place[axis] = std::clamp<double>(std::ldexp(place[axis] + 0.5, grid_.level - level) - 0.5, 0,
                                       grid_.cells[axis] - 1);
      corners.low[axis] = std::llround(std::floor(place[axis]));
      corners.high[axis] = std::llround(std::ceil(place[axis])) + 1;
    }
    io::Vector3 sums{};
    double weights = 0;
    bool has_changed = false;
    comm::for_each_cell(corners, [&](const comm::Index3& corner) {
      const std::int64_t index = comm::Box{{}, grid_.cells}.index_of(corner);
      if ((solid_[index] != std::byte{0}) != is_solid) return;
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis)
        weight *= 1 - std::abs(place[axis] - static_cast<double>(corner[axis]));
      weights += weight;
      for (int k = 0; k < components_; ++k) {
        sums[k] += weight * values_[index * components_ + k];
        has_changed |= values_[index * components_ + k] != present_[index * components_ + k];
      }
    });
    // Within a moving body, a step in a scalar or the pressure would leak out.
    if (weights == 0 && mean_change_ != 0) return io::Vector3{present + mean_change_};
    return has_changed ? std::optional(stepped({}, 1 / weights, sums)) : std::nullopt;
  }

  /// Of those outside the solids.
  io::Range range() const {
    io::Range range{INFINITY, -INFINITY};
    for (std::size_t i = 0; i < values_.size(); ++i) {
      if (solid_[i / components_] == std::byte{0})
        range = {std::min(range.lowest, values_[i]), std::max(range.highest, values_[i])};
    }
    return range;
  }

 private:
  const io::Domain& grid_;
  int components_;
  std::span<const double> values_;
  Bytes solid_;
  std::vector<double> present_;
  double mean_change_ = 0;
};

/// The lattice holds a value's distance from an offset, in a unit that the case has set.
void judge_range(const RunView& run, const std::string& name, const io::Range& range, double unit) {
  const double offset = offset_of_quantity(run, name);
  const double farthest = std::max(range.highest - offset, offset - range.lowest);
  const std::string held =
      fmt::format("the values for {} run from {:.9g} to {:.9g}, and the case holds it from {:.9g}",
                  name, range.lowest, range.highest, offset);
  if (name == "pressure" && farthest > 0.5 * unit)
    throw SharedFailure(
        held + ". That would change the density by more than half; give pressures near that level.",
        ExitStatus::bad_input);
  if (name == "pressure" || name == "velocity") return;
  const bool is_coarse = run.setup().method.precision == codegen::Precision::f16 && farthest > 0 &&
                         farthest < 0.01 * unit;
  if (!is_coarse && farthest <= 4 * std::max(unit, range.highest - range.lowest)) return;
  run.warn(
      fmt::format("{} on a scale of {:.3g}, so its differences may be far off. Give "
                  "scalars.{}.initial values like these.",
                  held, unit, name));
}

}  // namespace

WholeField read_whole_field(const RunView& run, const std::string& name, int level) {
  require_field(run, name, {"velocity", "speed", "pressure", "vorticity", "q_criterion", "solid"});
  const std::vector<io::Field> fields{field_of(run.problem, name, components_of(name)), {"solid"}};
  WholeField whole{fields.front(), run.problem.at_level(level).setup.domain.cells};
  const comm::SampleGrid grid{{{}, whole.cells}};
  if (run.problem.cells) {
    whole.values =
        io::field_bytes(fields, 0, LevelReader(run, fields).resample(level, grid, grid.region));
    return whole;
  }
  const std::int64_t cell_bytes = std::int64_t{whole.field.components} * whole.field.value_bytes();
  const QuantityReader reader(run, {whole.field}, grid);
  run.world.together([&] {
    whole.values.resize(grid.region.volume() * cell_bytes);
    comm::for_each_piece(run.walls.block, 16 * cells_per_transfer, [&](const comm::Box& piece) {
      const std::span<const std::byte> bytes = reader.read(piece).front();
      comm::for_each_piece(piece, piece.extent()[0], [&](const comm::Box& row) {
        std::copy_n(&bytes[piece.index_of(row.low) * cell_bytes], row.volume() * cell_bytes,
                    &whole.values[grid.region.index_of(row.low) * cell_bytes]);
      });
    });
  });
  run.world.share(whole.values);
  return whole;
}

void set_whole_field(const RunView& run, const std::string& name, int level,
                     std::span<const double> values) {
  require_field(run, name, {"velocity", "pressure"});
  const io::Domain& grid = run.problem.at_level(level).setup.domain;
  const int components = components_of(name);
  run.world.together([&] {
    if (std::ssize(values) != comm::product(grid.cells) * components)
      throw InputError(fmt::format("{} needs {} for each cell", name, components));
    if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
      throw InputError(fmt::format(
          "some of the values for {} are not finite; give numbers, in solids too", name));
  });
  const int first = quantities_of(run, {{name, components, io::NumberType::float64}}).front().first;
  const int lattice =
      first < CellValue::scalars ? 0 : first - CellValue::scalars + (run.setup().fluid ? 1 : 0);
  const NewValues given(run, name, level, values);
  const double offset = offset_of_quantity(run, name);
  const double unit = run.level().quantities.unit_of(first);
  judge_range(run, name, given.range(), unit);
  run.simulation.alter([&](Level& own) {
    own.block.has_sponge_means &= lattice != 0;
    comm::for_each_piece(own.block.box, cells_per_transfer, [&](const comm::Box& piece) {
      const std::vector<double> present = own.read_cells(piece);
      const std::int64_t cells = piece.volume();
      const int width = own.values_per_cell();
      std::vector<double> wanted(present.size());
      for (std::int64_t i = 0; i < cells; ++i) {
        for (int k = 0; k < width; ++k) wanted[k * cells + i] = present[i * width + k];
        const comm::Index3 cell = piece.cell_at(i);
        const auto value = given.at(own.problem.level(), cell, own.walls.is_solid(cell),
                                    offset + unit * present[i * width + first]);
        for (int k = 0; value && k < std::min(components, grid.dimensions); ++k)
          wanted[(first + k) * cells + i] = ((*value)[k] - offset) / unit;
      }
      load_lattice(lattice, own.block, piece, wanted);
    });
  });
}

}  // namespace lbm::solver
