#include "solver/measure/quantity_output.hpp"

#include <cstring>

namespace lbm::solver {
namespace {

std::vector<double> units_of_values(const Problem& problem) {
  const double velocity = problem.units.velocity();
  std::vector<double> units{problem.units.pressure(), velocity, velocity, velocity};
  for (const codegen::ScalarPhysics& scalar : problem.physics.scalars)
    units.push_back(scalar.scale);
  return units;
}

// A device with no double precision leaves a float, and a second that is 0 in a solid.
void widen_pairs(std::span<std::byte> bytes, double offset) {
  for (std::size_t place = 0; place < bytes.size(); place += sizeof(double)) {
    std::array<float, 2> pair{};
    std::memcpy(pair.data(), &bytes[place], sizeof pair);
    const double value = pair[1] == 0 ? 0 : offset + pair[0];
    std::memcpy(&bytes[place], &value, sizeof value);
  }
}

/// What lies beyond those points that are on the block's sides.
struct SideTable {
  codegen::Table outside;
  std::array<comm::Index3, 2> starts{};  ///< Of the low sides and the high, in the table.
  int domain_faces = 0;
};

SideTable survey_sides(const Block& block, const io::Domain& domain, const comm::SampleGrid& grid,
                       const comm::Box& points, const LookOutside& look_outside) {
  SideTable found{block.program.table("Outside")};
  std::int64_t count = 0;
  for (int side = 0; look_outside && side < 2 * domain.dimensions; ++side) {
    const int axis = side / 2;
    const bool is_high = side % 2 == 1;
    const std::int64_t outermost = is_high ? block.box.high[axis] - 1 : block.box.low[axis];
    if (!domain.periodic[axis] && outermost == (is_high ? domain.cells[axis] - 1 : 0)) {
      found.domain_faces |= 1 << side;
    }
    comm::Box layer = points;
    layer.low[axis] = is_high ? points.high[axis] - 1 : points.low[axis];
    layer.high[axis] = layer.low[axis] + 1;
    if (grid.cell_of(layer.low)[axis] != outermost) continue;
    found.starts[side % 2][axis] = count;
    count += layer.volume();
    comm::for_each_cell(layer, [&](const comm::Index3& point) {
      const Outside outside = look_outside(side, grid.cell_of(point));
      found.outside.add({{"velocity", outside.velocity}, {"distance", outside.distance}});
    });
  }
  return found;
}

}  // namespace

QuantityOutput::QuantityOutput(const Block& block, const Problem& problem)
    : block_(block),
      problem_(problem),
      units_(block.context.upload(to_bytes(units_of_values(problem), block.widest()))) {}

double QuantityOutput::offset_of(int quantity, double lift) const {
  if (quantity == CellValue::density_excess)
    return problem_.units.pressure_level + lift * problem_.units.pressure();
  if (quantity >= CellValue::scalars && quantity < block_.spec().value_count()) {
    return problem_.physics.scalars[quantity - CellValue::scalars].offset;
  }
  return -0.0;  // The one number whose sum with any other keeps every bit.
}

double QuantityOutput::unit_of(int value) const { return units_of_values(problem_).at(value); }

StagedQuantities QuantityOutput::stage_columns(
    std::span<const Quantity> quantities, std::int64_t points, double lift,
    const std::function<void(const Arguments&)>& derive) {
  codegen::Table table = block_.program.table("Column");
  std::vector<std::int64_t> starts;
  std::int64_t end = 0;
  int column_count = 0;
  for (const auto& [first, components, value_bytes, has_offset] : quantities) {
    starts.push_back((end + 7) / 8 * 8);
    end = starts.back() + points * components * value_bytes;
    for (int i = 0; i < components; ++i, ++column_count) {
      table.add({{"offset", has_offset ? offset_of(first + i, lift) : 0},
                 {"first_byte", starts.back() + std::int64_t{i} * value_bytes},
                 {"bytes", value_bytes},
                 {"bytes_per_sample", components * value_bytes},
                 {"quantity", first + i}});
    }
  }
  const cl::Buffer columns = block_.context.lend(table.bytes());
  const cl::Buffer& output = block_.context.staging(end);
  derive({{"units", units_},
          {"columns", columns},
          {"column_count", column_count},
          {"output", output}});
  starts.push_back(end);
  return {output, starts};
}

QuantityBytes QuantityOutput::fetch(const StagedQuantities& staged,
                                    std::span<const Quantity> quantities, std::int64_t points,
                                    double lift) {
  const std::int64_t end = staged.starts.back();
  if (!host_ || std::ssize(host_->bytes()) < end) host_.emplace(block_.context, end);
  block_.context.read(staged.buffer, host_->bytes().first(end));

  QuantityBytes filled;
  for (const auto& [first, components, value_bytes, has_offset] : quantities) {
    const std::span bytes =
        host_->bytes().subspan(staged.starts[filled.size()], points * components * value_bytes);
    if (value_bytes == 8 && !block_.spec().has_double) widen_pairs(bytes, offset_of(first, lift));
    filled.emplace_back(bytes);
  }
  return filled;
}

QuantityBytes QuantityOutput::fill(std::span<const Quantity> quantities, std::int64_t points,
                                   double lift,
                                   const std::function<void(const Arguments&)>& derive) {
  return fetch(stage_columns(quantities, points, lift, derive), quantities, points, lift);
}

QuantityBytes QuantityOutput::read(std::span<const Quantity> quantities,
                                   const comm::SampleGrid& grid, const comm::Box& points,
                                   const LookOutside& look_outside) {
  return fetch(stage(quantities, grid, points, look_outside), quantities, points.volume(),
               block_.pressure_lift);
}

StagedQuantities QuantityOutput::stage(std::span<const Quantity> quantities,
                                       const comm::SampleGrid& grid, const comm::Box& points,
                                       const LookOutside& look_outside) {
  const io::Domain& domain = problem_.setup.domain;
  const SideTable sides = survey_sides(block_, domain, grid, points, look_outside);
  const cl::Buffer outside = block_.context.lend(sides.outside.bytes());
  return stage_columns(
      quantities, points.volume(), block_.pressure_lift, [&](const Arguments& columns) {
        Arguments arguments = block_.samples(grid, points, columns);
        arguments.insert(arguments.end(), {{"needs_gradient", look_outside != nullptr},
                                           {"spacing", domain.spacing},
                                           {"outside", outside},
                                           {"low_side_starts", sides.starts[0]},
                                           {"high_side_starts", sides.starts[1]},
                                           {"domain_faces", sides.domain_faces}});
        block_.kernel("derive_quantities", arguments).run(points.volume());
      });
}

}  // namespace lbm::solver
