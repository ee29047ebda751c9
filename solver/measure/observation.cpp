#include "solver/measure/observation.hpp"

#include <bit>
#include <cmath>

namespace lbm::solver {

Observation::Observation(const Block& block, const comm::SampleGrid& residual_grid)
    : block_(block),
      residual_grid_(residual_grid),
      own_samples_(residual_grid_.points_in(block.box)),
      over_cells_(block, {0, block.spec().layout.size / block.spec().shape.cells_per_item}),
      over_samples_(block, {0, own_samples_.volume()}),
      remembered_(block.context.allocate(block.fields.residual_sample.bytes())) {}

std::optional<Fault> Observation::first_fault(const comm::World& world,
                                              std::int64_t diverged_from_end) const {
  const codegen::KernelSpec& spec = block_.spec();
  const comm::Box domain{{}, spec.domain_cells};
  const auto global_index = [&](std::int64_t n) {
    const comm::Box block_view = domain.relative_to(block_.box.low);
    return block_view.index_of(spec.layout.cell_at(n));
  };
  constexpr std::int64_t none = INT64_MAX;

  if (spec.format.precision == codegen::Precision::f16) {
    std::array<cl_uint, 4> report{};
    block_.context.read(block_.overflow, std::as_writable_bytes(std::span(report)));
    const auto& [is_set, low_step, low_index, high_index] = report;
    const std::int64_t own_step =
        is_set != 0 ? block_.step - (static_cast<cl_uint>(block_.step) - low_step) : none;
    if (const std::int64_t step = world.min(own_step); step != none) {
      const std::int64_t cell = world.min(
          own_step == step ? global_index(std::int64_t{high_index} << 32 | low_index) : none);
      return Fault{Fault::Kind::out_of_range, step, domain.cell_at(cell)};
    }
  }
  const std::int64_t cell =
      world.min(diverged_from_end > 0 ? global_index(spec.layout.size - diverged_from_end) : none);
  if (cell == none) return std::nullopt;
  return Fault{Fault::Kind::diverged, block_.step, domain.cell_at(cell)};
}

Totals Observation::totals(const comm::World& world) const {
  Reduced reduced = over_cells_.run("sum_cells").front();
  world.sum(reduced.sums);
  const auto value = [&](int index) { return reduced.sums[1 + index].value(); };
  Totals totals{.density_excess = value(CellValue::density_excess),
                .kinetic_energy = reduced.sums[0].value() / 2};
  for (int axis = 0; axis < 3; ++axis) totals.velocity[axis] = value(CellValue::velocity + axis);
  for (int index = CellValue::scalars; index < block_.spec().value_count(); ++index) {
    totals.scalars.push_back(value(index));
    totals.scalars_in_bodies.push_back(
        value(index + block_.spec().value_count() - CellValue::scalars));
  }

  const std::int64_t bits = world.max(reduced.maxima[0]);
  totals.max_speed = std::sqrt(block_.real() == io::NumberType::float64
                                   ? std::bit_cast<double>(bits)
                                   : double{std::bit_cast<float>(static_cast<std::int32_t>(bits))});
  totals.fault = first_fault(world, reduced.maxima[1]);
  return totals;
}

double Observation::density_excess(const comm::World& world) const {
  comm::ExactSum sum = over_cells_.run("sum_mass").front().sums.front();
  world.sum({&sum, 1});
  return sum.value();
}

std::vector<double> Observation::changes(const comm::World& world, bool remember) const {
  const Arguments samples = block_.samples(residual_grid_, own_samples_,
                                           {{"remembered", remembered_}, {"remember", remember}});
  Reduced reduced = over_samples_.run("sum_changes", samples).front();
  world.sum(reduced.sums);
  std::vector<double> sums(2 + 2 * block_.spec().physics.scalars.size());
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] = reduced.sums[i].value();
  return sums;
}

DeviceArray Observation::remembered() const {
  DeviceArray array =
      DeviceArray::plain("residual_sample", residual_grid_.points().extent(), block_.real(),
                         block_.fields.residual_sample.components, own_samples_);
  array.add_packed(remembered_, 0, own_samples_);
  return array;
}

void Observation::read_into(std::vector<double>& values, std::int64_t count,
                            Arguments cells) const {
  Bytes bytes(count * block_.spec().value_count() * io::size_of(block_.real()));
  const cl::Buffer& staging = block_.context.staging(std::ssize(bytes));
  cells.emplace_back("values", staging);
  block_.kernel("read_cells", cells).run(count);
  block_.context.read(staging, bytes);
  std::vector<double> numbers = to_numbers(bytes, block_.real());
  if (values.empty()) {
    values = std::move(numbers);
  } else {
    values.insert(values.end(), numbers.begin(), numbers.end());
  }
}

std::vector<double> Observation::read_cells(const comm::Box& box,
                                            const comm::Index3& stride) const {
  const comm::SampleGrid grid{box, stride};
  std::vector<double> values;
  const cl::Buffer& unread = block_.overflow;
  comm::for_each_piece(grid.points(), cells_per_transfer, [&](const comm::Box& piece) {
    read_into(values, piece.volume(), block_.samples(grid, piece, {{"listed", unread}}));
  });
  return values;
}

std::vector<double> Observation::read_points(std::span<const comm::Index3> cells) const {
  std::vector<double> values;
  if (cells.empty()) return values;
  std::vector<std::int64_t> indices;
  for (const comm::Index3& cell : cells)
    indices.push_back(block_.spec().layout.index_of(block_.local(cell)));
  Bytes bytes = block_.program.index_bytes(indices);
  const cl::Buffer listed(block_.context.handle(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR,
                          bytes.size(), bytes.data());
  read_into(
      values, std::ssize(cells),
      {{"count", cells.size()}, {"low", 0}, {"extent", 0}, {"stride", 0}, {"listed", listed}});
  return values;
}

}  // namespace lbm::solver
