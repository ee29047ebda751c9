#include "solver/step/simulation.hpp"

#include <algorithm>
#include <cmath>

#include "solver/grid/spec.hpp"
#include "solver/levels/regridding.hpp"
#include "solver/state/state_transfer.hpp"

namespace lbm::solver {
namespace {

const std::string compliances_name = "windkessel_pressures";

template <typename Numbers>
void add_share(Numbers& sums, double share, const Numbers& terms) {
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += share * terms[i];
}

/// A checkpoint has nothing of a level that holds no fluid.
const io::Snapshot& saved_level(const io::Snapshot& snapshot, int level) {
  static const io::Snapshot nothing;
  return level < snapshot.levels() ? snapshot.at_level(level) : nothing;
}

}  // namespace

Simulation::Simulation(const Problem& problem, const Walls& walls, const Device& device,
                       const EngineOptions& options, const comm::World& world)
    : world_(world) {
  const std::vector<Interface> interfaces = plan_interfaces(problem, walls, world);
  together_on(device, world, [&] { context_.emplace(device, options.profile); });
  for (int number = 0; number < problem.levels(); ++number) {
    const Problem& own = problem.at_level(number);
    const Walls& own_walls = walls.at_level(number);
    const LevelPlans plans{
        sampled_cells(own, interfaces),
        {plan_wall_model(own, own_walls, world), plan_pressures(own, own_walls, world),
         plan_contacts(own, own_walls, world)},
        plan_surfaces(own, own_walls, world)};
    world.together([&] {
      run([&] {
        levels_.push_back(
            Level::make(*context_, own, own_walls, options.at_level(number), plans, world));
      });
    });
  }
  for (const auto& level : levels_) {
    run([&] {
      level->stepper.connect(
          halo_plan(level->problem, world.rank(), level->block.spec(), &level->walls), options);
    });
  }
  if (!interfaces.empty()) sub_cycle_.emplace(levels_, interfaces, world);
}

// The levels' halos end together with their peers', so every rank ends them in the same order.
Simulation::~Simulation() {
  sub_cycle_.reset();
  while (!levels_.empty()) levels_.pop_back();
}

void Simulation::start(std::int64_t first_step, const io::Snapshot* same_run,
                       const std::function<void(Level&)>& load) {
  for (const auto& level : levels_) {
    const int number = level->problem.level();
    level->start(first_step << number,
                 same_run == nullptr ? nullptr : &saved_level(*same_run, number),
                 [&] { load(*level); });
  }
  if (sub_cycle_) run([&] { sub_cycle_->start(same_run); });
}

void Simulation::initialise() {
  start(0, nullptr, [](Level& own) {
    load_initial_state(own.block, own.problem, own.walls);
    own.moving.initialise();
  });
  for (const auto& own : levels_) own->moving.require_clear_start(world_);
}

void Simulation::restore(const io::Snapshot& snapshot, bool same_run) {
  start(snapshot.step, same_run ? &snapshot : nullptr, [&](Level& own) {
    load_saved_state(own.block, own.problem, own.walls, saved_level(snapshot, own.problem.level()));
    own.moving.restore(snapshot, same_run);
  });
  if (!same_run) inherit_windkessels(snapshot);
}

void Simulation::regrid(const io::Snapshot& snapshot) {
  start(snapshot.step, nullptr, [&](Level& own) {
    load_regridded_state(own.block, own.problem, own.walls, snapshot);
    own.moving.restore(snapshot, false);
  });
  inherit_windkessels(snapshot);
}

void Simulation::alter(const std::function<void(Level&)>& change) {
  for (const auto& own : levels_) {
    together_on(context_->device(), world_, [&] { change(*own); });
    own->block.forces_left_at.reset();
    run([&] {
      own->stepper.spoil_halo();
      own->stepper.refresh_halo();
    });
  }
  if (sub_cycle_) run([&] { sub_cycle_->start(nullptr); });
}

void Simulation::inherit_windkessels(const io::Snapshot& snapshot) {
  const auto saved = snapshot.numbers.find(compliances_name);
  for (const auto& own : levels_) {
    PressureOpenings* openings = own->links.pressures();
    if (saved == snapshot.numbers.end() || openings == nullptr ||
        saved->second.size() != openings->circuit().outlets().size())
      return;
    run([&] { openings->fill_windkessels(saved->second); });
    own->links.find_pressure_lift(world_);
  }
}

std::map<int, Simulation::WindkesselPressures> Simulation::windkessel_pressures() {
  std::map<int, WindkesselPressures> pressures;
  for (const auto& own : levels_) {
    PressureOpenings* openings = own->links.pressures();
    if (openings == nullptr) break;
    const auto states = run([&] { return openings->read_windkessels(world_); });
    const auto in_units = [&](double excess) {
      return own->problem.units.pressure_level + excess * own->problem.units.pressure();
    };
    for (std::size_t i = 0; i < states.size(); ++i) {
      const Circuit::Outlet& outlet = openings->circuit().outlets()[i];
      if (!states[i] && own != levels_.front()) continue;
      const auto [stored, pressure] = states[i].value_or(PressureOpenings::WindkesselState{});
      pressures[outlet.surface] = {in_units(outlet.distal + outlet.stored + stored),
                                   in_units(outlet.base + own->block.pressure_lift + pressure)};
    }
  }
  return pressures;
}

io::Snapshot Simulation::snapshot() {
  io::Snapshot snapshot = levels_.front()->snapshot();
  for (std::size_t i = 1; i < levels_.size(); ++i) snapshot.finer.push_back(levels_[i]->snapshot());
  if (sub_cycle_) sub_cycle_->save(snapshot);
  for (const auto& own : levels_) own->moving.save(snapshot);
  for (const auto& [surface, pressures] : windkessel_pressures())
    snapshot.numbers[compliances_name].push_back(pressures.compliance);
  return snapshot;
}

void Simulation::advance(std::int64_t steps, bool forces_follow) {
  Block& block = levels_.front()->block;
  if (forces_follow && steps > 0 && block.spec().leaves_forces())
    block.forces_left_at = block.step + steps;
  run([&] { sub_cycle_ ? sub_cycle_->advance(steps, {}) : level(0).stepper.advance(steps); });
}

void Simulation::advance_watched(const StepWatcher& watch) {
  if (sub_cycle_) return run([&] { sub_cycle_->advance(1, watch); });
  watch(level(0));
  advance(1);
}

void Simulation::finish() {
  run([&] { context_->queue().finish(); });
}

Totals Simulation::totals() {
  Totals all = run([&] { return level(0).observation.totals(world_); });
  for (int number = 1; number < std::ssize(levels_); ++number) {
    const Totals own = run([&] { return level(number).observation.totals(world_); });
    const double volume = level(number).problem.cell_volume();
    all.density_excess += volume * own.density_excess;
    all.kinetic_energy += volume * own.kinetic_energy;
    add_share(all.velocity, volume, own.velocity);
    add_share(all.scalars, volume, own.scalars);
    add_share(all.scalars_in_bodies, volume, own.scalars_in_bodies);
    all.max_speed = std::max(all.max_speed, own.max_speed);
    if (!own.fault) continue;
    Fault fault = *own.fault;
    fault.level = number;
    fault.step = fault.kind == Fault::Kind::diverged ? step() : fault.step >> number;
    // A fault spreads to a coarser level sooner than it fills the finer one that it began on.
    if (!all.fault || fault.step <= all.fault->step) all.fault = fault;
  }
  return all;
}

std::vector<SurfaceTotals> Simulation::surface_totals(SurfaceSet chosen) {
  std::vector<SurfaceTotals> all = run([&] { return level(0).links.totals(world_, chosen); });
  for (int number = 1; number < std::ssize(levels_); ++number) {
    const auto own = run([&] { return level(number).links.totals(world_, chosen); });
    const Problem& problem = level(number).problem;
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].mass += problem.face_area() * own[i].mass;
      add_share(all[i].force, problem.face_area(), own[i].force);
      add_share(all[i].torque, problem.cell_volume(), own[i].torque);
      add_share(all[i].scalars, problem.face_area(), own[i].scalars);
    }
  }
  return all;
}

std::vector<MovingTotals> Simulation::moving_totals() const {
  std::vector<MovingTotals> all(levels_.front()->problem.setup.moving_bodies.size());
  for (const auto& own : levels_) own->moving.read(all);
  return all;
}

std::vector<OpeningTotals> Simulation::opening_totals() {
  std::vector<OpeningTotals> all = run([&] { return level(0).links.opening_totals(world_); });
  for (int number = 1; number < std::ssize(levels_); ++number) {
    const auto own = run([&] { return level(number).links.opening_totals(world_); });
    const double area = level(number).problem.face_area();
    for (std::size_t i = 0; i < all.size(); ++i) {
      all[i].weight += area * own[i].weight;
      all[i].density += area * own[i].density;
      all[i].traffic += area * own[i].traffic;
      add_share(all[i].scalars, area, own[i].scalars);
    }
  }
  return all;
}

std::vector<io::Vector3> Simulation::frictions() {
  std::vector<io::Vector3> all(level(0).walls.surfaces.size());
  if (!level(0).problem.setup.output.splits_forces) return all;
  for (const auto& own : levels_) {
    const auto forces = run([&] { return own->measure_surfaces().frictions(world_); });
    for (std::size_t i = 0; i < all.size(); ++i)
      add_share(all[i], own->problem.face_area(), forces[i]);
  }
  return all;
}

double Simulation::change(bool remember) {
  const auto volume_of_sample = [](const Level& own) {
    return own.problem.cell_volume() *
           static_cast<double>(comm::product(own.observation.residual_samples().stride));
  };
  std::vector<double> sums(2 + 2 * level(0).problem.physics.scalars.size());
  for (const auto& own : levels_) {
    add_share(sums, volume_of_sample(*own) / volume_of_sample(level(0)),
              run([&] { return own->observation.changes(world_, remember); }));
  }
  // A scalar that settles at its offset is held as zero, so its size counts as a thousandth at
  // least.
  const double least_scalar_size =
      1e-6 * static_cast<double>(level(0).observation.residual_samples().points().volume());
  double largest = 0;
  for (std::size_t field = 0; 2 * field < sums.size(); ++field) {
    const double changed = sums[2 * field];
    const double size = std::max(sums[2 * field + 1], field == 0 ? 0 : least_scalar_size);
    if (changed > 0) largest = std::max(largest, size > 0 ? std::sqrt(changed / size) : 1);
  }
  return largest;
}

void Simulation::sample_averages() {
  for (const auto& own : levels_) {
    run([&] {
      own->averages.value().sample();
      if (own->problem.setup.output.averages_surfaces()) own->measure_surfaces().add_to_means();
    });
  }
}

std::int64_t Simulation::average_samples() const {
  const std::optional<RunningAverages>& averages = levels_.front()->averages;
  return averages ? averages->samples() : 0;
}

std::array<std::int64_t, 2> Simulation::average_steps() const {
  return levels_.front()->averages.value().steps();
}

std::int64_t Simulation::device_bytes() const {
  std::int64_t bytes = context_->allocated_bytes();
  for (const auto& own : levels_) bytes += own->stepper.halo_bytes();
  return bytes;
}

HaloReport Simulation::halo_report() const {
  HaloReport report;
  for (const auto& own : levels_) {
    HaloReport next = own->stepper.halo_report();
    if (next.warnings.empty()) next.warnings = report.warnings;
    if (!next.description.empty()) report = std::move(next);
  }
  return report;
}

PhaseSeconds Simulation::phase_seconds() {
  PhaseSeconds all;
  for (const auto& own : levels_) all += run([&] { return own->stepper.phase_seconds(); });
  return all;
}

std::string Simulation::compiler_report() const {
  return run([&] { return levels_.back()->program.compiler_report(); });
}

}  // namespace lbm::solver
