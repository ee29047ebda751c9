#include "solver/bench/timing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"

namespace lbm::solver {
namespace {

void monitor_once(Simulation& simulation) {
  if (const std::optional<Fault> fault = simulation.totals().fault) {
    throw SharedFailure(fmt::format("the flow broke down by step {}, so its speed means nothing",
                                    simulation.step()),
                        ExitStatus::diverged);
  }
  simulation.surface_totals();
}

template <typename Work>
double slowest_seconds(Simulation& simulation, const comm::World& world, const Work& work) {
  simulation.finish();
  world.barrier();
  const Stopwatch watch;
  work();
  simulation.finish();
  return world.max(watch.seconds());
}

/// Also warms the device up, and lets a driver finish compiling at the first launches.
std::int64_t steps_lasting(Simulation& simulation, double seconds, const comm::World& world) {
  simulation.advance(2);
  monitor_once(simulation);
  for (std::int64_t steps = 2;; steps *= 4) {
    const double taken = slowest_seconds(simulation, world, [&] { simulation.advance(steps); });
    if (taken > seconds / 10)
      return std::max<std::int64_t>(1, std::llround(steps * seconds / taken));
  }
}

}  // namespace

double median(std::vector<double> values) {
  std::sort(values.begin(), values.end());
  return (values.at((values.size() - 1) / 2) + values.at(values.size() / 2)) / 2;
}

double time_monitor(Simulation& simulation, const comm::World& world) {
  return slowest_seconds(simulation, world, [&] { monitor_once(simulation); });
}

std::vector<double> time_steps(Simulation& simulation, const Sampling& sampling,
                               const comm::World& world) {
  const std::int64_t steps = steps_lasting(simulation, sampling.seconds, world);
  const std::int64_t rounds = (steps + steps_per_monitor / 2) / steps_per_monitor;
  std::vector<double> samples(sampling.samples);
  for (double& sample : samples) {
    if (rounds == 0) {
      // Most samples this short would miss the monitor, and so would their median.
      sample = slowest_seconds(simulation, world, [&] { simulation.advance(steps); }) / steps;
      sample += time_monitor(simulation, world) / steps_per_monitor;
      continue;
    }
    const double taken = slowest_seconds(simulation, world, [&] {
      for (std::int64_t round = 0; round < rounds; ++round) {
        simulation.advance(steps_per_monitor);
        monitor_once(simulation);
      }
    });
    sample = taken / static_cast<double>(rounds * steps_per_monitor);
  }
  return samples;
}

PhaseSeconds time_phases(Simulation& simulation, double seconds, const comm::World& world) {
  const std::int64_t steps = steps_lasting(simulation, seconds, world);
  const PhaseSeconds before = simulation.phase_seconds();
  simulation.advance(steps);
  PhaseSeconds phases = simulation.phase_seconds();
  for (const auto& [name, phase] : named_phases) {
    phases.*phase = world.max((phases.*phase - before.*phase) / steps);
  }
  return phases;
}

}  // namespace lbm::solver
