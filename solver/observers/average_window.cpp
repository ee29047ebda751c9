#include "solver/observers/average_window.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "comm/failure.hpp"
#include "solver/observers/timetable.hpp"

namespace lbm::solver {
namespace {

double steps_between_samples(const Problem& problem) {
  const io::Schedule& sample = problem.setup.output.averages->sample;
  if (sample.unit != io::Schedule::Unit::time) return sample.every;
  return std::max(1.0, sample.every / problem.units.time);
}

/// The first cell, the points and the stride along each axis.
std::vector<double> grid_numbers(const comm::SampleGrid& grid) {
  std::vector<double> numbers;
  for (const comm::Index3& each : {grid.region.low, grid.points().extent(), grid.stride}) {
    numbers.insert(numbers.end(), each.begin(), each.end());
  }
  return numbers;
}

void require_same_grid(const Problem& problem, const io::Snapshot& snapshot) {
  const io::Case& setup = problem.setup;
  const auto saved = snapshot.numbers.find("average_grid");
  const std::vector<double> earlier =
      saved != snapshot.numbers.end() ? saved->second : grid_numbers({{{}, setup.domain.cells}});
  if (earlier == grid_numbers(setup.output.averages->grid)) return;
  throw InputError(fmt::format(
      "{}: the region or the stride is not that of the samples in the checkpoint. Keep the earlier "
      "ones, which "
      "the run's case.yaml has, or begin the averages anew with a start_time after t = {:.6g}.",
      setup.place_of("output.averages"), static_cast<double>(snapshot.step) * problem.units.time));
}

Timetable sampling_times(const Problem& problem) {
  return {problem.setup.output.averages->sample, problem.units.time};
}

/// For a checkpoint that holds only the number of its samples.
std::vector<double> window_counted_back(const Problem& problem, std::int64_t step, double samples) {
  const Timetable times = sampling_times(problem);
  const double interval = steps_between_samples(problem);
  const auto due_after = [&](double before) {
    return std::min(step, times.next_after(std::llround(std::max(-1.0, std::floor(before)))));
  };
  std::int64_t last = due_after(static_cast<double>(step) - std::ceil(interval));
  while (times.next_after(last) <= step) last = times.next_after(last);
  const std::int64_t first = due_after(static_cast<double>(last) - (samples - 0.5) * interval);
  return {static_cast<double>(first), static_cast<double>(last)};
}

}  // namespace

bool averages_have_started(const Problem& problem, std::int64_t step) {
  const double rounding = 1e-6 * problem.units.time;
  return static_cast<double>(step) * problem.units.time + rounding >=
         problem.setup.output.averages->start_time;
}

bool takes_sample_before(const Problem& problem, std::int64_t step) {
  const double start = problem.setup.output.averages->start_time / problem.units.time;
  if (start >= static_cast<double>(step)) return false;
  const Timetable times = sampling_times(problem);
  std::int64_t first = times.next_after(std::llround(std::max(0.0, std::floor(start))) - 1);
  if (!averages_have_started(problem, first)) first = times.next_after(first);
  return first < step;
}

void save_average_request(const Problem& problem, io::Snapshot& snapshot) {
  if (!problem.setup.output.averages) return;
  snapshot.numbers["average_start"] = {problem.setup.output.averages->start_time};
  snapshot.numbers["average_grid"] = grid_numbers(problem.setup.output.averages->grid);
  snapshot.numbers["average_interval"] = {steps_between_samples(problem)};
}

std::vector<std::string> resume_averages(const Problem& problem, io::Snapshot& snapshot) {
  const io::Case& setup = problem.setup;
  const auto moment = [&](std::int64_t step) {
    return fmt::format("t = {:.6g} (step {})", static_cast<double>(step) * problem.units.time,
                       step);
  };
  const std::optional<double> samples = snapshot.number("average_samples");
  if (!setup.output.averages) {
    if (!samples) return {};
    return {fmt::format(
        "{}: the case has none now, so the {} samples up to {} are dropped from the checkpoints "
        "that follow. To keep them, remove those checkpoints while this one lasts, and restart "
        "with the earlier output.averages.",
        setup.place_of("output.averages"), *samples, moment(snapshot.step))};
  }

  const std::string start_place = setup.place_of("output.averages.start_time");
  const std::optional<double> earlier_start = snapshot.number("average_start");
  const double start = setup.output.averages->start_time;
  std::int64_t begins = snapshot.step;
  std::vector<std::string> warnings;
  if (samples) {
    snapshot.numbers.try_emplace("average_steps",
                                 window_counted_back(problem, snapshot.step, *samples));
    begins = std::llround(snapshot.numbers["average_steps"].at(0));
    if (start > earlier_start && !averages_have_started(problem, begins)) {
      for (int level = 0; level < snapshot.levels(); ++level) {
        snapshot.at_level(level).numbers.erase("average_samples");
        std::erase_if(snapshot.at_level(level).arrays,
                      [](const io::Array& array) { return array.spec.name == "average_sums"; });
      }
      return {fmt::format(
          "{}: it is later than before, so the samples up to step {} are dropped and the averages "
          "begin anew.",
          start_place, snapshot.step)};
    }
    // Levels keep the sums of all their cells.
    if (setup.finest_level() == 0) require_same_grid(problem, snapshot);
    const double interval = steps_between_samples(problem);
    const double earlier_interval = snapshot.number("average_interval").value_or(interval);
    if (std::abs(interval - earlier_interval) > 1e-9 * interval) {
      warnings.push_back(fmt::format(
          "{}: the samples up to {} are {:.6g} steps apart and those to come {:.6g}, so the "
          "averages "
          "weigh the two parts unevenly. Keep the earlier schedule, or begin anew with a later "
          "start_time.",
          setup.place_of("output.averages.sample"), moment(snapshot.step), earlier_interval,
          interval));
    }
  }
  if (start != earlier_start && takes_sample_before(problem, begins)) {
    warnings.push_back(fmt::format(
        "{}: the checkpoint holds no samples from before {}, so the averages begin there and not "
        "at {:.6g}. Set it to that time, or run again from an earlier state.",
        start_place, moment(begins), start));
  }
  return warnings;
}

}  // namespace lbm::solver
