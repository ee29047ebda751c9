#include "solver/step/level.hpp"

#include <cmath>

#include "comm/failure.hpp"
#include "solver/grid/spec.hpp"
#include "solver/state/state_transfer.hpp"

namespace lbm::solver {

std::unique_ptr<Level> Level::make(Context& context, const Problem& problem, const Walls& walls,
                                   const EngineOptions& options, const LevelPlans& plans,
                                   const comm::World& world) {
  if (const auto objection = shape_objection(problem, context.device(), options))
    throw InputError(*objection);
  const codegen::KernelSpec spec =
      make_spec(problem, world.rank(), context.device(), options, &walls);
  const LinkTables link_tables = make_link_tables(problem, walls, spec);
  FlagTables flag_tables = make_flag_tables(walls, link_tables, spec);
  if (problem.cells) add_roles(*problem.cells, walls, spec, plans.sampled, flag_tables);
  if (problem.physics.has_wall_model())
    flag_tables.layer = mark_cells(walls, spec, plans.links.wall_model.layer, flag_tables);
  return std::unique_ptr<Level>(
      new Level(context, problem, walls, world, spec, link_tables, flag_tables, plans));
}

Level::Level(Context& context, const Problem& problem, const Walls& walls, const comm::World& world,
             const codegen::KernelSpec& spec, const LinkTables& link_tables,
             const FlagTables& flag_tables, const LevelPlans& plans)
    : problem(problem),
      walls(walls),
      program(context, spec),
      block(context, program, walls.block, fields_of(problem, world.rank(), spec), flag_tables),
      mirrors(block, problem),
      links(block, problem, walls, link_tables, flag_tables, plans.links),
      moving(block, problem, walls.moving, halo_sides(problem, world.rank(), spec)),
      stepper(block, problem, mirrors, links, moving,
              possible_sweeps(block, flag_tables, halo_sides(problem, world.rank(), spec)), world,
              context.is_profiled()),
      observation(block, residual_grid(problem.bounds())),
      quantities(block, problem),
      world_(world) {
  if (const auto& output = problem.setup.output.averages) averages.emplace(block, output->grid);
  if (spec.measures_surfaces) {
    surfaces.emplace(block, problem, walls, plans.surfaces, link_tables, links.factors(),
                     links.wall_model());
  }
  load_sources(block, problem, walls);
  // Some drivers take the memory only when it is first used.
  context.queue().finish();
}

void Level::start(std::int64_t first_step, const io::Snapshot* same_run,
                  const std::function<void()>& load) {
  block.step = first_step;
  block.has_sponge_means = false;
  block.forces_left_at.reset();
  world_.together([&] {
    run([&] {
      load_force_factors(block, problem, first_step);
      load();
      if (same_run != nullptr) restore_memories(*same_run);
    });
  });
  run([&] {
    stepper.spoil_halo();
    stepper.refresh_halo();
    links.start(world_, same_run);
    if (surfaces) surfaces->start(world_, same_run);
    if (same_run == nullptr) observation.changes(world_, true);
  });
}

void Level::restore_memories(const io::Snapshot& snapshot) {
  observation.remembered().restore(block.context, snapshot);
  for (const DeviceArray& means : sponge_arrays(block, problem.bounds()))
    block.has_sponge_means = means.restore(block.context, snapshot);
  if (averages) averages->restore(snapshot);
}

io::Snapshot Level::snapshot() {
  io::Snapshot snapshot{.step = step()};
  snapshot.arrays = state_arrays(block);
  snapshot.arrays.push_back(observation.remembered().for_snapshot(block.context));
  if (block.has_sponge_means) {
    for (const DeviceArray& means : sponge_arrays(block, problem.bounds()))
      snapshot.arrays.push_back(means.for_snapshot(block.context));
  }
  if (averages) averages->save(snapshot);
  run([&] {
    links.save(world_, snapshot);
    if (surfaces) surfaces->save(world_, snapshot);
  });
  return snapshot;
}

SurfaceMeter& Level::measure_surfaces() {
  run([&] {
    links.prepare(world_, step() + 1);
    surfaces.value().measure(world_);
  });
  return *surfaces;
}

std::vector<double> Level::read_surfaces(bool means) {
  return run([&] { return means ? surfaces.value().means() : measure_surfaces().values(); });
}

std::vector<double> Level::read_friction_velocities() const {
  if (walls.modelled.empty()) return {};
  return run([&] { return links.wall_model()->friction_velocities(); });
}

std::vector<double> Level::read_cells(const comm::Box& box, const comm::Index3& stride) const {
  return run([&] { return observation.read_cells(box, stride); });
}

std::vector<double> Level::read_fluid_points(std::span<const comm::Index3> cells) const {
  std::vector<double> values = read_points(cells);
  const std::vector<std::uint8_t> covered = run([&] { return moving.covered(cells); });
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (covered[i / values_per_cell()] != 0) values[i] = NAN;
  }
  return values;
}

std::vector<double> Level::read_points(std::span<const comm::Index3> cells) const {
  return run([&] { return observation.read_points(cells); });
}

QuantityBytes Level::read_quantities(std::span<const Quantity> wanted, const comm::SampleGrid& grid,
                                     const comm::Box& points, const LookOutside& look_outside) {
  return run([&] { return quantities.read(wanted, grid, points, look_outside); });
}

QuantityBytes Level::read_averages(std::span<const Quantity> wanted, const comm::Box& points) {
  return run([&] { return averages.value().read(quantities, wanted, points); });
}

}  // namespace lbm::solver
