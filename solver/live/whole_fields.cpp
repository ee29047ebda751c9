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

/// Linear between the centres of a grid's cells, for a cell so many levels finer than those.
io::Vector3 value_at_cell(std::span<const double> values, int components, const io::Domain& grid,
                          const comm::Index3& cell, int finer) {
  comm::Box corners = comm::box_at(cell);
  io::Vector3 place = vector_of(cell);
  for (int axis = 0; finer != 0 && axis < grid.dimensions; ++axis) {
    place[axis] =
        std::clamp<double>(std::ldexp(place[axis] + 0.5, -finer) - 0.5, 0, grid.cells[axis] - 1);
    corners.low[axis] = std::llround(std::floor(place[axis]));
    corners.high[axis] = std::llround(std::ceil(place[axis])) + 1;
  }
  io::Vector3 sums{};
  comm::for_each_cell(corners, [&](const comm::Index3& corner) {
    double weight = 1;
    for (int axis = 0; axis < 3; ++axis)
      weight *= 1 - std::abs(place[axis] - static_cast<double>(corner[axis]));
    const std::int64_t first = comm::Box{{}, grid.cells}.index_of(corner) * components;
    for (int k = 0; k < components; ++k) sums[k] += weight * values[first + k];
  });
  return sums;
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
  run.simulation.alter([&](Level& own) {
    const double offset = own.quantities.offset_of(first, own.block.pressure_lift);
    const double unit = own.quantities.unit_of(first);
    comm::for_each_piece(own.block.box, cells_per_transfer, [&](const comm::Box& piece) {
      const std::vector<double> present = own.read_cells(piece);
      const std::int64_t cells = piece.volume();
      const int width = own.values_per_cell();
      std::vector<double> wanted(present.size());
      for (std::int64_t i = 0; i < cells; ++i) {
        for (int k = 0; k < width; ++k) wanted[k * cells + i] = present[i * width + k];
        const io::Vector3 given =
            value_at_cell(values, components, grid, piece.cell_at(i), own.problem.level() - level);
        for (int k = 0; k < std::min(components, grid.dimensions); ++k)
          wanted[(first + k) * cells + i] = (given[k] - offset) / unit;
      }
      load_values_of(first, own.block, piece, wanted);
    });
  });
}

}  // namespace lbm::solver
