#include "solver/audit/divergence.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/checkpoint/checkpoint.hpp"
#include "solver/observers/cell_values.hpp"
#include "solver/warnings/warnings.hpp"

namespace lbm::solver {
namespace {

constexpr double longest_replay_seconds = 30;

/// The first step with a fault, if getting there again is quick. A replay has the same bits.
std::optional<Fault> replayed_fault(const RunView& run, const FaultHistory& history) {
  const std::vector<std::int64_t> saved = checkpoint_steps(run.files.folder(), run.world);
  const std::int64_t from = saved.empty() ? 0 : saved.back();
  // A step that is checked takes about as long as two.
  const std::int64_t work =
      history.sound_step - from + 2 * (history.found.step - history.sound_step);
  if ((saved.empty() && !history.began_anew) ||
      work * history.seconds_per_step > longest_replay_seconds) {
    return std::nullopt;
  }
  if (saved.empty()) {
    run.simulation.initialise();
  } else {
    const std::filesystem::path file = run.files.folder() / io::checkpoint_series.name_at(from);
    run.simulation.restore(io::open_checkpoint(file, run.world), true);
  }
  run.simulation.advance(history.sound_step - from);
  std::optional<Fault> fault;
  while (!fault && run.step() < history.found.step) {
    run.simulation.advance(1);
    fault = run.simulation.totals().fault;
  }
  return fault;
}

/// The middle of the cells that hold no number any more, from a sample of the grid.
std::optional<comm::Index3> middle_of_damage(const RunView& run) {
  comm::SampleGrid grid{.region = run.problem.bounds()};
  for (int axis = 0; axis < 3; ++axis) grid.stride[axis] = grid.region.extent()[axis] / 64 + 1;
  const comm::Box points = grid.points_in(run.walls.block);
  std::array<std::int64_t, 4> sums{};
  if (!points.empty()) {
    const int width = run.level().values_per_cell();
    const std::vector<double> read = run.level().read_cells(
        {grid.cell_of(points.low), comm::intersection(grid.region, run.walls.block).high},
        grid.stride);
    comm::for_each_cell(points, [&](const comm::Index3& point) {
      const double* values = &read[points.index_of(point) * width];
      if (std::all_of(values, values + width, [](double value) { return std::isfinite(value); }))
        return;
      for (int axis = 0; axis < 3; ++axis) sums[axis] += grid.cell_of(point)[axis];
      ++sums[3];
    });
  }
  run.world.sum(sums);
  if (sums[3] == 0) return std::nullopt;
  return comm::Index3{sums[0] / sums[3], sums[1] / sums[3], sums[2] / sums[3]};
}

/// Collective. The scalar that has diverged in the fault's cell, if the flow there is sound.
std::optional<std::size_t> diverged_scalar(const RunView& whole, const Fault& fault) {
  const RunView run = whole.at_level(fault.level);
  std::int64_t scalar = -1;
  if (run.setup().fluid && !run.setup().scalars.empty() && run.walls.block.contains(fault.cell)) {
    const std::vector<double> values = run.level().read_points({&fault.cell, 1});
    const double* velocity = &values[CellValue::velocity];
    // Well within the limits of sum_cells, since a flow on its way there takes its scalars along.
    if (std::hypot(velocity[0], velocity[1], velocity[2]) < 0.5 &&
        std::abs(values[CellValue::density_excess]) < 0.5) {
      const auto scalars = std::span(values).subspan(CellValue::scalars);
      scalar = std::ranges::max_element(
                   scalars, {},
                   [](double value) { return std::isnan(value) ? INFINITY : std::abs(value); }) -
               scalars.begin();
    }
  }
  scalar = run.world.max(scalar);
  return scalar < 0 ? std::nullopt : std::optional<std::size_t>(scalar);
}

}  // namespace

std::string cell_in_words(const io::Domain& domain, const comm::Index3& cell) {
  const io::Vector3 point = domain.centre_of(cell);
  const std::string level = domain.level > 0 ? fmt::format(" of level {}", domain.level) : "";
  if (domain.dimensions == 2) {
    return fmt::format("cell ({}, {}){}, at x = {:.6g}, y = {:.6g}", cell[0], cell[1], level,
                       point[0], point[1]);
  }
  return fmt::format("cell ({}, {}, {}){}, at x = {:.6g}, y = {:.6g}, z = {:.6g}", cell[0], cell[1],
                     cell[2], level, point[0], point[1], point[2]);
}

std::string explain_fault(const RunView& run, const FaultHistory& history) {
  const io::Domain& domain = run.setup().domain;
  const auto exactly = [&](const Fault& fault) {
    return fmt::format("at step {} (t = {:.6g}) in {}", fault.step,
                       fault.step * run.problem.units.time,
                       cell_in_words(domain.at_level(fault.level), fault.cell));
  };
  const Fault& found = history.found;
  if (found.kind == Fault::Kind::out_of_range) {
    return fmt::format(
        "a value left the range of half precision {}. If the flow is faster than "
        "method.max_velocity, raise that; otherwise it may have diverged. Use method.precision: "
        "single to tell.",
        exactly(found));
  }
  std::string where = exactly(found);
  std::optional<std::size_t> scalar = diverged_scalar(run, found);
  if (found.step > history.sound_step + 1) {
    const comm::Index3 middle = middle_of_damage(run.at_level(found.level)).value_or(found.cell);
    const std::optional<Fault> first = replayed_fault(run, history);
    if (first) scalar = diverged_scalar(run, *first);
    where = first ? fmt::format("{}, and was stopped at step {}", exactly(*first), found.step)
                  : fmt::format("by step {} (t = {:.6g}), in a region around {}", found.step,
                                found.step * run.problem.units.time,
                                cell_in_words(domain.at_level(found.level), middle));
  }
  if (scalar) {
    return fmt::format(
        "the run diverged {0}. The flow there is sound, but the scalar {1} has grown without "
        "bound. "
        "Use more cells, or a larger scalars.{1}.diffusivity.",
        where, run.setup().scalars[*scalar].name);
  }
  return fmt::format("the run diverged {}. Look at the boundaries {}near that place. {}", where,
                     run.problem.cells ? "and the levels' interfaces " : "",
                     stability_remedy(run.problem));
}

}  // namespace lbm::solver
