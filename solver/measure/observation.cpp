#include "solver/measure/observation.hpp"

#include <bit>
#include <cmath>

namespace lbm::solver {

Observation::Observation(Compute& compute, const Block& block)
    : compute_(compute),
      block_(block),
      subsample_(residual_subsample(compute.spec().domain_cells)),
      own_samples_(subsample_.within(block.box)),
      over_cells_(compute, {0, compute.spec().layout.size / compute.spec().shape.cells_per_item}),
      over_samples_(compute, {0, own_samples_.volume()}),
      remembered_(compute.allocate(own_samples_.volume() * (compute.spec().value_count() - 1) *
                                   io::size_of(compute.real()))) {}

std::optional<Fault> Observation::first_fault(const comm::World& world,
                                              std::int64_t diverged_from_end) const {
  const codegen::KernelSpec& spec = compute_.spec();
  const comm::Box domain{{}, spec.domain_cells};
  const auto global_index = [&](std::int64_t n) {
    const comm::Box block_view = domain.relative_to(block_.box.low);
    return block_view.index_of(spec.layout.cell_at(n));
  };
  constexpr std::int64_t none = INT64_MAX;

  if (spec.format.precision == codegen::Precision::f16) {
    std::array<cl_uint, 4> report{};
    compute_.read(block_.overflow, std::as_writable_bytes(std::span(report)));
    const auto& [is_set, low_step, low_index, high_index] = report;
    const std::int64_t own_step =
        is_set != 0 ? block_.step - (uint_of(block_.step) - low_step) : none;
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
  Reduced reduced =
      over_cells_.run("sum_cells", block_.state(), block_.flags, block_.sources).front();
  world.sum(reduced.sums);
  const auto value = [&](int index) { return reduced.sums[1 + index].value(); };
  Totals totals{.density_excess = value(CellValue::density_excess),
                .kinetic_energy = reduced.sums[0].value() / 2};
  for (int axis = 0; axis < 3; ++axis) totals.velocity[axis] = value(CellValue::velocity + axis);
  for (int index = CellValue::scalars; index < compute_.spec().value_count(); ++index)
    totals.scalars.push_back(value(index));

  const std::int64_t bits = world.max(reduced.maxima[0]);
  totals.max_speed = std::sqrt(compute_.real() == io::NumberType::float64
                                   ? std::bit_cast<double>(bits)
                                   : double{std::bit_cast<float>(static_cast<std::int32_t>(bits))});
  totals.fault = first_fault(world, reduced.maxima[1]);
  return totals;
}

double Observation::change(const comm::World& world, bool remember) const {
  comm::Index3 low{};
  for (int axis = 0; axis < 3; ++axis)
    low[axis] = subsample_.first[axis] + own_samples_.low[axis] * subsample_.stride[axis];
  Reduced reduced = over_samples_
                        .run("sum_changes", block_.state(), block_.flags, block_.sources,
                             block_.local(low), int4_of(own_samples_.extent()),
                             int4_of(subsample_.stride), remembered_, cl_int{remember ? 1 : 0})
                        .front();
  world.sum(reduced.sums);

  // A scalar that settles at its offset is held as zero, so its size counts as a thousandth at
  // least.
  const double least_scalar_size = 1e-6 * static_cast<double>(comm::product(subsample_.extent));
  double largest = 0;
  for (std::size_t field = 0; field <= compute_.spec().physics.scalars.size(); ++field) {
    const double changed = reduced.sums[2 * field].value();
    const double size =
        std::max(reduced.sums[2 * field + 1].value(), field == 0 ? 0 : least_scalar_size);
    if (changed > 0) largest = std::max(largest, size > 0 ? std::sqrt(changed / size) : 1);
  }
  return largest;
}

DeviceArray Observation::remembered() const {
  DeviceArray array = DeviceArray::plain("residual_sample", subsample_.extent, compute_.real(),
                                         compute_.spec().value_count() - 1, own_samples_);
  array.add_packed(remembered_, 0, own_samples_);
  return array;
}

void Observation::read_into(std::vector<double>& values, const comm::Index3& low,
                            const comm::Index3& extent, const comm::Index3& stride,
                            const cl::Buffer& listed) {
  const std::int64_t count = comm::product(extent);
  Bytes bytes(count * compute_.spec().value_count() * io::size_of(compute_.real()));
  const cl::Buffer& staging = compute_.staging(std::ssize(bytes));
  compute_.run(
      compute_.kernel("read_cells", block_.state(), block_.flags, block_.sources, uint_of(count),
                      block_.local(low), int4_of(extent), int4_of(stride), listed, staging),
      count);
  compute_.read(staging, bytes);
  const std::vector<double> numbers = to_numbers(bytes, compute_.real());
  values.insert(values.end(), numbers.begin(), numbers.end());
}

std::vector<double> Observation::read_cells(const comm::Box& box, const comm::Index3& stride) {
  const comm::Box samples = Subsample{box.low, stride}.within(box);
  std::vector<double> values;
  values.reserve(samples.volume() * compute_.spec().value_count());
  comm::for_each_piece(samples, cells_per_transfer, [&](const comm::Box& piece) {
    comm::Index3 low{};
    for (int axis = 0; axis < 3; ++axis) low[axis] = box.low[axis] + piece.low[axis] * stride[axis];
    read_into(values, low, piece.extent(), stride, block_.overflow);
  });
  return values;
}

std::vector<double> Observation::read_points(std::span<const comm::Index3> cells) {
  std::vector<double> values;
  if (cells.empty()) return values;
  std::vector<std::int64_t> indices;
  for (const comm::Index3& cell : cells) {
    indices.push_back(
        compute_.spec().layout.index_of(comm::Box{cell}.relative_to(block_.box.low).low));
  }
  Bytes bytes = compute_.index_bytes(indices);
  const cl::Buffer listed(compute_.context(), CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, bytes.size(),
                          bytes.data());
  read_into(values, block_.box.low, {std::ssize(cells), 1, 1}, {}, listed);
  return values;
}

}  // namespace lbm::solver
