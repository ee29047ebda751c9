#include "solver/grid/spec.hpp"

#include <algorithm>
#include <bit>

#include "solver/grid/packing.hpp"

namespace lbm::solver {

codegen::KernelSpec make_spec(const Problem& problem, int rank, const Device& device,
                              const EngineOptions& options, const Walls* walls) {
  const comm::Decomposition& cut = problem.decomposition;
  const comm::Box block = cut.block(rank);
  std::array<codegen::Beyond, 3> beyond{};
  for (int axis = 0; axis < problem.physics.dimensions; ++axis) {
    if (cut.periodic[axis]) beyond[axis] = codegen::Beyond::itself;
    if (cut.is_cut_along(axis) || (cut.periodic[axis] && options.exchange_with_self[axis])) {
      beyond[axis] = codegen::Beyond::ghosts;
    }
  }
  const codegen::Precision precision = problem.setup.method.precision;
  const int ghost_lanes =
      options.storage == codegen::Storage::moments ? options.shape.cells_per_item : 1;
  codegen::KernelSpec spec{
      .physics = problem.physics,
      .format = codegen::make_state_format(problem.physics, options.storage, precision),
      .layout = codegen::make_layout(problem.physics.dimensions, block.extent(), beyond,
                                     device.is_gpu ? 32 : 16, ghost_lanes),
      .block_low = block.low,
      .domain_cells = cut.cells,
      .level = problem.setup.finest_level() > 0 ? std::optional(problem.level()) : std::nullopt,
      .shape = options.shape,
      .on_gpu = device.is_gpu,
      .eliminate_common = options.eliminate_common,
      .has_double = device.has_double,
      .measures_surfaces = problem.setup.output.measures_surfaces(),
      .measures_openings = problem.setup.output.has_means && problem.physics.flow};
  spec.layout.forces_long_indices = options.long_indices;
  if (options.layout == codegen::LayoutKind::packed) {
    const int granule = held_granule(options);
    double cells = options.fluid_share.of_granules(granule);
    for (int axis = 0; axis < 3; ++axis)
      cells *= block.extent()[axis] + (beyond[axis] == codegen::Beyond::ghosts ? 2 : 0);
    spec.layout.pack(granule, static_cast<std::int64_t>(cells));
    if (walls != nullptr) spec.layout = packed_layout(spec.layout, granule, problem, *walls);
  }

  const std::int64_t component_bytes = spec.layout.size * codegen::stored_bytes(precision);
  spec.components_per_buffer = static_cast<int>(std::clamp<std::int64_t>(
      device.largest_buffer_bytes / component_bytes, 1, spec.format.size()));
  if (spec.format.has_moments()) {
    const int vector_bytes =
        std::max(1, options.shape.cells_per_item) * codegen::stored_bytes(precision);
    const unsigned most = std::clamp(16 / vector_bytes, 1, std::min(4, spec.components_per_buffer));
    spec.parcel = static_cast<int>(std::bit_floor(most));
    if (spec.buffer_count() > 1)
      spec.components_per_buffer -= spec.components_per_buffer % spec.parcel;
  }

  // Stores that bypass the cache pay only if they fill whole lines of it.
  constexpr int cache_line = 64;
  spec.bypass_cache = !device.is_gpu && component_bytes * spec.format.size() > device.cache_bytes &&
                      options.shape.cells_per_item * codegen::stored_bytes(precision) >= cache_line;

  // Such bodies tend to fill most of the domain.
  spec.skip_solid =
      problem.cells || std::ranges::any_of(problem.setup.bodies, [](const io::Body& body) {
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

comm::CopyPlan halo_plan(const Problem& problem, int rank, const codegen::KernelSpec& spec,
                         const Walls* walls) {
  comm::CopyPlan plan{.value_bytes = codegen::stored_bytes(spec.format.precision)};
  for (const comm::HaloSide& side : halo_sides(problem, rank, spec)) {
    plan.routes.push_back({side.direction,
                           side.rank,
                           {side.send, spec.format.crossing(side.direction)},
                           {side.receive, spec.format.crossing(comm::reversed(side.direction))}});
  }
  if (walls != nullptr && spec.layout.is_packed()) keep_fluid_cells(*walls, plan);
  // Edges and corners then share one copy, and arrive while the faces are still leaving.
  std::ranges::stable_sort(plan.routes, {},
                           [](const comm::Route& route) { return route.sent.values(); });
  return plan;
}

}  // namespace lbm::solver
