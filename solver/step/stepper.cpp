#include "solver/step/stepper.hpp"

#include <numeric>

#include "solver/state/state_transfer.hpp"

namespace lbm::solver {
namespace {

// The shell is whole vectors or tiles thick.
comm::Index3 shell_granule(const codegen::KernelSpec& spec) {
  if (!spec.format.has_moments() || !spec.on_gpu) return {spec.layout.granule, 1, 1};
  return {std::lcm(spec.layout.granule, spec.shape.tile[0]),
          spec.layout.dimensions == 3 ? spec.shape.tile[1] : 1, 1};
}

std::int64_t groups_for(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }

}  // namespace

Stepper::Stepper(Compute& compute, Block& block, const Problem& problem, const Mirrors& mirrors,
                 Links& links, const std::vector<comm::HaloSide>& sides, const comm::World& world,
                 bool profile)
    : compute_(compute),
      block_(block),
      problem_(problem),
      mirrors_(mirrors),
      links_(links),
      world_(world),
      clock_(profile) {
  if (!sides.empty()) halo_.emplace(compute, block, sides, world, clock_);
  const comm::ShellSplit split =
      comm::split_shell(block.box.extent(), sides, shell_granule(compute.spec()));
  for (const comm::Box& box : split.shell) shell_.push_back(launch_for(box));
  if (!split.interior.empty()) interior_ = launch_for(split.interior);
}

Stepper::Launch Stepper::launch_for(comm::Box box) const {
  const codegen::KernelSpec& spec = compute_.spec();
  const codegen::KernelShape& shape = spec.shape;
  if (box.high[0] == spec.layout.cells[0]) box.high[0] = spec.layout.padded_width();
  Launch launch;
  if (spec.format.has_moments()) {
    if (spec.layout.dimensions == 2) {
      std::swap(box.low[1], box.low[2]);
      std::swap(box.high[1], box.high[2]);
    }
    const comm::Index3 extent = box.extent();
    launch.groups = {groups_for(extent[0], shape.tile[0]), groups_for(extent[1], shape.tile[1]),
                     groups_for(extent[2], shape.depth)};
    launch.group_items = spec.marching_group();
  } else {
    const comm::Index3 extent = box.extent();
    launch.groups = {groups_for(extent[0] / shape.cells_per_item * extent[1], shape.work_group),
                     extent[2], 1};
    launch.group_items = shape.work_group;
  }
  for (int state = 0; state < 2; ++state) {
    launch.kernels[state] =
        compute_.kernel("step_cells", cl_uint{0}, cl_int{0}, int4_of(block_.box.low),
                        block_.states[state], block_.states[1 - state], block_.flags,
                        block_.first_entries, block_.cuts, block_.corrections, block_.sources,
                        block_.sponge_means, block_.overflow, int4_of(box.low), int4_of(box.high));
  }
  return launch;
}

void Stepper::run(Launch& launch, PhaseClock::Phase phase) {
  cl::Kernel& kernel = launch.kernels[block_.present()];
  kernel.setArg(0, uint_of(block_.step));
  kernel.setArg(1, cl_int{block_.has_sponge_means ? 0 : 1});
  compute_.run_groups(kernel, launch.groups, launch.group_items, clock_.time(phase));
}

void Stepper::step() {
  const int next = 1 - block_.present();
  mirrors_.fill(clock_);
  links_.apply(clock_);
  for (Launch& launch : shell_) run(launch, &PhaseSeconds::shell);
  if (halo_) halo_->pack(next);
  if (interior_) run(*interior_, &PhaseSeconds::interior);
  if (halo_) halo_->exchange(next);
  ++block_.step;
  block_.has_sponge_means = true;
}

void Stepper::refresh_halo() {
  if (!halo_) return;
  halo_->pack(block_.present());
  halo_->exchange(block_.present());
}

void Stepper::advance(std::int64_t steps) {
  const std::int64_t last = block_.step + steps;
  while (block_.step < last) {
    const std::int64_t end = std::min(last, SurfaceFeedback::next_settlement(block_.step));
    links_.prepare(world_, end);
    if (problem_.physics.flow && problem_.physics.flow->has_time_factor) {
      world_.together([&] { load_force_factors(compute_, block_, problem_, end); });
    }
    while (block_.step < end) step();
    compute_.queue().flush();
    links_.settle(world_);
  }
}

}  // namespace lbm::solver
