#include "solver/grid/spec.hpp"

#include <algorithm>

namespace lbm::solver {

codegen::KernelSpec make_spec(const Problem& problem, int rank, const Device& device,
                              const EngineOptions& options) {
  const comm::Decomposition& cut = problem.decomposition;
  const comm::Box block = cut.block(rank);
  std::array<codegen::Beyond, 3> beyond{};
  for (int axis = 0; axis < problem.physics.dimensions; ++axis) {
    if (cut.periodic[axis]) beyond[axis] = codegen::Beyond::itself;
    if (cut.ranks[axis] > 1 || (cut.periodic[axis] && options.exchange_with_self[axis])) {
      beyond[axis] = codegen::Beyond::ghosts;
    }
  }
  const codegen::Precision precision = problem.setup.method.precision;
  codegen::KernelSpec spec{
      .physics = problem.physics,
      .format = codegen::make_state_format(problem.physics, options.storage, precision),
      .layout = codegen::make_layout(problem.physics.dimensions, block.extent(), beyond,
                                     device.is_gpu ? 32 : 16),
      .block_low = block.low,
      .domain_cells = cut.cells,
      .shape = options.shape,
      .on_gpu = device.is_gpu,
      .eliminate_common = options.eliminate_common,
      .has_double = device.has_double};
  spec.layout.forces_long_indices = options.long_indices;

  const std::int64_t component_bytes = spec.layout.size * codegen::stored_bytes(precision);
  spec.components_per_buffer = static_cast<int>(std::clamp<std::int64_t>(
      device.largest_buffer_bytes / component_bytes, 1, spec.format.size()));

  // Stores that bypass the cache pay only if they fill whole lines of it.
  constexpr int cache_line = 64;
  spec.bypass_cache = !device.is_gpu && component_bytes * spec.format.size() > device.cache_bytes &&
                      options.shape.cells_per_item * codegen::stored_bytes(precision) >= cache_line;

  // Such bodies tend to fill most of the domain.
  spec.skip_solid = std::ranges::any_of(problem.setup.bodies, [](const io::Body& body) {
    return body.invert || std::holds_alternative<io::VoxelFile>(body.shape);
  });
  return spec;
}

std::vector<comm::HaloSide> halo_sides(const Problem& problem, int rank,
                                       const codegen::KernelSpec& spec) {
  std::array<bool, 3> exchanged{};
  for (int axis = 0; axis < 3; ++axis)
    exchanged[axis] = spec.layout.beyond[axis] == codegen::Beyond::ghosts;
  std::vector<comm::HaloSide> sides = comm::plan_halo(problem.decomposition, rank, exchanged);
  std::erase_if(sides, [&](const comm::HaloSide& side) {
    return spec.format.crossing(side.direction).empty();
  });
  return sides;
}

comm::Box Subsample::within(const comm::Box& block) const {
  comm::Box samples;
  for (int axis = 0; axis < 3; ++axis) {
    samples.low[axis] = (block.low[axis] - first[axis] + stride[axis] - 1) / stride[axis];
    samples.high[axis] = (block.high[axis] - first[axis] + stride[axis] - 1) / stride[axis];
  }
  return samples;
}

Subsample residual_subsample(const comm::Index3& cells) {
  constexpr std::int64_t most_samples = 1 << 18;
  Subsample subsample{.extent = cells};
  while (comm::product(subsample.extent) > most_samples) {
    const auto axis = std::ranges::max_element(subsample.extent) - subsample.extent.begin();
    subsample.first[axis] = ++subsample.stride[axis] / 2;
    subsample.extent = subsample.within({{}, cells}).high;
  }
  return subsample;
}

}  // namespace lbm::solver
