#include "solver/grid/footprint.hpp"

#include <cmath>

#include "codegen/kernel/painting.hpp"
#include "codegen/model/coupling.hpp"
#include "solver/boundary/wall_tables.hpp"
#include "solver/grid/fields.hpp"
#include "solver/grid/spec.hpp"

namespace lbm::solver {
namespace {

// For each cut cell: its table, two memories, its taps and links, and the layer of cells above it.
std::int64_t modelled_cell_bytes(const codegen::KernelSpec& spec) {
  const int dimensions = spec.layout.dimensions;
  const int taps = 1 << dimensions;
  const int reals = 20 + 8 * spec.wall_memory_vectors() + 3 * taps + spec.value_count();
  const int real = codegen::real_bytes(spec.format.precision);
  const int link_slots = dimensions == 3 ? 11 : 4;
  return (reals + 10 * link_slots) * real + 8 * (4 + taps + dimensions) +
         4 * (8 + (2 + dimensions) * real);
}

// Likewise, with the terms of its fit if it has one.
std::int64_t measured_cell_bytes(const codegen::KernelSpec& spec, bool has_fit) {
  const int terms = !has_fit ? 1 : spec.layout.dimensions == 3 ? 64 : 15;
  const int real = codegen::real_bytes(spec.format.precision);
  return terms * (4 + 2 * real) + (12 + 3 * spec.value_count()) * real +
         8 * spec.surface_value_count();
}

// As if every body were like the one that needs most.
double near_wall_bytes(const Problem& problem, const FluidShare& share,
                       const codegen::KernelSpec& spec) {
  std::int64_t most = 0;
  for (const io::Body& body : problem.setup.bodies) {
    const bool is_modelled = body.boundary.has_wall_model;
    const std::int64_t measured = measured_cell_bytes(spec, problem.fits_values_at(body.boundary));
    most = std::max(most, (is_modelled ? modelled_cell_bytes(spec) : 0) +
                              (spec.measures_surfaces ? measured : 0));
  }
  return share.wall_cells * most * comm::product(spec.layout.cells);
}

// The cells and links that the domain's faces put on lists.
std::int64_t face_list_bytes(const Problem& problem, const comm::Box& block,
                             const codegen::KernelSpec& spec) {
  const std::int64_t real = codegen::real_bytes(spec.format.precision);
  const std::int64_t links =
      std::ranges::count(problem.link_lattice().velocities, 1, [](const auto& c) { return c[0]; }) +
      std::ssize(problem.physics.scalars);
  const std::int64_t per_cell =
      links * (16 + real) +
      (spec.format.has_moments() ? 8 + spec.format.flow_components * real : 0);
  std::int64_t bytes = 0;
  for (int face = 0; face < 6; ++face) {
    const int axis = face / 2;
    const bool touches =
        face % 2 == 0 ? block.low[axis] == 0 : block.high[axis] == spec.domain_cells[axis];
    const bool has_rules = std::ranges::any_of(
        problem.setup.faces[face],
        [](const io::Patch& patch) { return !patch.boundary.holds_fluid_still(); });
    if (!touches || !has_rules || is_mirror(problem.setup, face)) continue;
    const bool is_modelled =
        std::ranges::any_of(problem.setup.faces[face],
                            [](const io::Patch& patch) { return patch.boundary.has_wall_model; });
    bytes += block.volume() / block.extent()[axis] *
             (per_cell + (is_modelled ? modelled_cell_bytes(spec) : 0));
  }
  return bytes;
}

// As Links and the flags' tables hold them, if no two links share a rule.
double body_list_bytes(const FluidShare& share, const codegen::KernelSpec& spec) {
  const int real = codegen::real_bytes(spec.format.precision);
  const int corrections =
      spec.format.has_moments() && share.listed_links > 0 ? spec.format.flow_components * real : 0;
  return (share.wall_cells * (8 + corrections) + share.listed_links * (36 + 7 * real)) *
         comm::product(spec.layout.cells);
}

// A ghost has a list of its corners, and about one sample with what streamed into that cell.
double interface_bytes(const Problem& problem, const codegen::KernelSpec& spec) {
  if (!problem.cells) return 0;
  const int values = codegen::sample_size(spec.physics) + spec.format.size();
  const int each =
      12 + (4 << spec.layout.dimensions) + values * codegen::real_bytes(spec.format.precision);
  return 1.0 * each * (problem.cells->held.size() - problem.cells->valid.size()) /
         problem.decomposition.rank_count();
}

// The rays of the largest view, and the cells that it draws at a time: as derived, and as placed.
std::int64_t view_bytes(const Problem& problem, const codegen::KernelSpec& spec) {
  std::int64_t most = 0;
  for (const io::ImageOutput& image : problem.setup.output.images) {
    if (!image.view || problem.level() > 0) continue;
    const std::int64_t pixels = std::int64_t{image.view->size[0]} * image.view->size[1];
    most = std::max(most,
                    pixels * (3 + 8 * codegen::rays_per_pixel * codegen::rays_per_pixel) +
                        24 * std::min(comm::product(spec.layout.cells), codegen::cubes_at_a_time));
  }
  return most;
}

int rank_that_averages_most(const Problem& problem) {
  const auto& averages = problem.setup.output.averages;
  int busiest = 0;
  std::int64_t most = 0;
  for (int rank = 0; averages && rank < problem.decomposition.rank_count(); ++rank) {
    const std::int64_t points =
        averages->grid.points_in(problem.decomposition.block(rank)).volume();
    if (points <= most) continue;
    most = points;
    busiest = rank;
  }
  return busiest;
}

}  // namespace

Footprint footprint(const Problem& problem, int rank, const Device& device,
                    const EngineOptions& options, const Walls* walls) {
  const codegen::KernelSpec spec = make_spec(problem, rank, device, options, walls);
  const Fields fields = fields_of(problem, rank, spec);
  const FluidShare share =
      spec.layout.is_packed() || spec.level ? options.fluid_share : FluidShare{};
  const comm::CopyPlan halo = halo_plan(problem, rank, spec);
  const std::int64_t at_faces = halo.bytes(&comm::Route::sent) +
                                halo.bytes(&comm::Route::received) +
                                face_list_bytes(problem, problem.decomposition.block(rank), spec);
  Footprint need{
      .device_bytes =
          std::llround(share.of_cells() * at_faces + body_list_bytes(share, spec) +
                       near_wall_bytes(problem, share, spec) + interface_bytes(problem, spec)) +
          spec.layout.size / codegen::Flag::segment * 4 + view_bytes(problem, spec),
      .bytes_per_update = fields.bytes_per_update()};
  for (const Field& field : fields.all()) {
    need.device_bytes += field.bytes();
    need.checkpoint_bytes += field.saved_cells * field.bytes_per_cell();
  }
  if (problem.setup.packs_checkpoints()) {
    const double left_out = (1 - options.fluid_share.of_cells()) * fields.state.bytes_per_cell();
    need.checkpoint_bytes += std::llround((1.0 / 8 - left_out) * fields.state.saved_cells);
  }
  return need;
}

Footprint largest_footprint(const Problem& problem, const Device& device,
                            const EngineOptions& options) {
  const Footprint first = footprint(problem, 0, device, options);
  const int busiest = rank_that_averages_most(problem);
  if (busiest == 0) return first;
  const Footprint other = footprint(problem, busiest, device, options);
  return other.device_bytes > first.device_bytes ? other : first;
}

}  // namespace lbm::solver
