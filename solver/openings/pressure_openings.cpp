#include "solver/openings/pressure_openings.hpp"

#include <numeric>

#include "solver/near_wall/wall_model.hpp"
#include "solver/openings/pressure_tables.hpp"

namespace lbm::solver {
namespace {

const std::string foreseen_name = "windkessel_foreseen";
const std::string unforeseen_name = "windkessel_unforeseen";

/// As in openings.cl: what is stored before an even and before an odd step, and the last pressure.
constexpr int state_size = 3;

}  // namespace

PressureOpenings::PressureOpenings(const Block& block, const Problem& problem, const Walls& walls,
                                   const PressurePlan& plan, const LinkTables& link_tables,
                                   const cl::Buffer& factors)
    : block_(block),
      problem_(problem),
      circuit_(problem, walls),
      samples_(block.context, plan.samples,
               std::int64_t{block.spec().value_count()} * io::size_of(block.real())),
      shares_windkessel_(plan.shares_windkessel) {
  const PressureTables tables =
      make_pressure_tables(block, problem, walls, plan, link_tables, circuit_);
  for (const Circuit::Outlet& outlet : circuit_.outlets())
    first_ranks_.push_back(plan.first_ranks[outlet.surface]);
  first_groups_ = tables.first_groups;
  groups_ = tables.groups;
  volumes_ = block.context.allocate(groups_ * std::int64_t{sizeof(cl_long)});
  states_ =
      block.context.allocate(state_size * std::ssize(first_ranks_) * io::size_of(block_.widest()));
  const auto upload = [&](const auto& items) {
    return tables_.emplace_back(block.context.upload(items));
  };
  const Arguments shared{{"links", upload(tables.links.bytes())},
                         {"volumes", volumes_},
                         {"factors", factors},
                         {"factor_row", 0},
                         {"increments", volumes_}};
  Arguments fitting{{"cells", upload(tables.cells.bytes())},
                    {"taps", upload(tables.taps.bytes())},
                    {"slots", upload(plan.slots)},
                    {"samples", samples_.buffer()}};
  Arguments settling{{"windkessels", upload(tables.windkessels.bytes())}, {"states", states_}};
  fitting.insert(fitting.end(), shared.begin(), shared.end());
  settling.insert(settling.end(), shared.begin(), shared.end());
  sampling_ = {{"count", samples_.made()},
               {"cells", sampled_indices(block, problem, plan.samples)},
               {"samples", samples_.buffer()}};
  for (int state = 0; state < 2; ++state)
    fit_[state] = block.kernel("fit_pressures", fitting, state);
  settle_ = block.kernel("settle_windkessels", settling);
}

void PressureOpenings::write_stored(const std::vector<double>& stored) const {
  std::vector<double> states;
  for (const double value : stored) states.insert(states.end(), {value, value, 0});
  block_.context.write(states_, to_bytes(states, block_.widest()));
}

void PressureOpenings::start(const io::Snapshot* same_run) {
  if (same_run == nullptr || !same_run->numbers.contains(foreseen_name))
    return write_stored(circuit_.start(block_.step));
  circuit_.set(block_.step, same_run->numbers.at(foreseen_name));
  write_stored(same_run->numbers.at(unforeseen_name));
}

void PressureOpenings::fill_windkessels(const std::vector<double>& pressures) {
  std::vector<double> stored;
  for (const Circuit::Outlet& outlet : circuit_.outlets())
    stored.push_back(problem_.units.density_excess(pressures[stored.size()]) - outlet.distal);
  write_stored(circuit_.set(block_.step, std::move(stored)));
}

const Circuit& PressureOpenings::circuit() {
  while (circuit_.step() < block_.step) circuit_.advance();
  return circuit_;
}

// Each rank's first group of a Windkessel gets the whole sum.
void PressureOpenings::share_volumes(const comm::World& world) const {
  std::vector<std::int64_t> volumes(first_groups_.back());
  block_.context.read(volumes_, std::as_writable_bytes(std::span(volumes)));
  std::vector<std::int64_t> sums(first_ranks_.size());
  for (std::size_t i = 0; i < sums.size(); ++i) {
    for (std::int64_t group = first_groups_[i]; group < first_groups_[i + 1]; ++group)
      sums[i] += std::exchange(volumes[group], 0);
  }
  world.sum(sums);
  for (std::size_t i = 0; i < sums.size(); ++i) {
    if (first_groups_[i] < first_groups_[i + 1]) volumes[first_groups_[i]] = sums[i];
  }
  block_.context.write(volumes_, std::as_bytes(std::span(volumes)));
}

void PressureOpenings::apply(const comm::World& world, std::int64_t factor_row,
                             const cl::Buffer& increments, PhaseClock* clock) {
  const auto timed = [&] { return clock != nullptr ? clock->time(&PhaseSeconds::links) : nullptr; };
  const auto run = [&](Kernel& kernel, std::int64_t groups) {
    if (groups == 0) return;
    kernel.set("factor_row", factor_row)
        .set("increments", increments)
        .run_groups({groups, 1, 1}, codegen::PressureConstants::group, timed());
  };
  samples_.carry(world);
  run(fit_[block_.present()], groups_);
  if (shares_windkessel_) share_volumes(world);
  run(settle_.set("step", block_.step), first_groups_.back());
}

std::vector<std::optional<PressureOpenings::WindkesselState>> PressureOpenings::read_windkessels(
    const comm::World& world) const {
  Bytes bytes(state_size * first_ranks_.size() * io::size_of(block_.widest()));
  block_.context.read(states_, bytes);
  std::vector<double> numbers = to_numbers(bytes, block_.widest());
  for (std::size_t i = 0; i < numbers.size(); ++i) {
    if (first_ranks_[i / state_size] != world.rank()) numbers[i] = 0;
  }
  world.share(numbers);
  std::vector<std::optional<WindkesselState>> states(first_ranks_.size());
  for (std::size_t i = 0; i < states.size(); ++i) {
    if (first_ranks_[i] >= 0)
      states[i] = {numbers[state_size * i + block_.present()], numbers[state_size * i + 2]};
  }
  return states;
}

void PressureOpenings::save(const comm::World& world, io::Snapshot& snapshot) {
  for (const Circuit::Outlet& outlet : circuit().outlets())
    snapshot.numbers[foreseen_name].push_back(outlet.stored);
  for (const auto& state : read_windkessels(world))
    snapshot.numbers[unforeseen_name].push_back(state ? state->stored : 0);
}

}  // namespace lbm::solver
