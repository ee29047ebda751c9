#include "solver/audit/scalar_bounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/audit/divergence.hpp"
#include "solver/audit/extremes.hpp"
#include "solver/observers/cell_values.hpp"
#include "solver/warnings/warnings.hpp"

namespace lbm::solver {
namespace {

constexpr double warned_share = 0.05;

/// Fluid cells that are the same on any number of ranks. Most errors begin at walls.
std::vector<comm::Index3> cells_to_look_at(const RunView& run) {
  const Walls& walls = run.walls;
  const comm::Box domain{{}, run.setup().domain.cells};
  const comm::SampleGrid grid =
      comm::SampleGrid{run.problem.bounds()}.thinned(CellSample::most_cells);
  std::vector<comm::Index3> cells;
  comm::for_each_cell(grid.points_in(walls.block), [&](const comm::Index3& point) {
    if (!walls.is_solid(grid.cell_of(point))) cells.push_back(grid.cell_of(point));
  });
  const auto index_of = [&](const comm::Index3& cell) { return domain.index_of(cell); };
  const CellSample sample(run, std::ssize(walls.cells));
  for (const WallCell& wall_cell : walls.cells) {
    const comm::Index3 cell = walls.block.cell_at(wall_cell.cell);
    if (sample.takes(cell)) cells.push_back(cell);
  }
  std::erase_if(cells, [&](const comm::Index3& cell) { return !run.problem.owns(cell); });
  std::ranges::sort(cells, {}, index_of);
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

/// Collective. The place of an inlet that gives the scalar no value, if there is one.
std::optional<std::string> inlet_without_value(const RunView& run, std::size_t scalar) {
  const std::vector<SurfaceTotals> totals = run.simulation.surface_totals();
  for (std::size_t surface = 0; surface < totals.size(); ++surface) {
    const io::Boundary& boundary = run.walls.surfaces[surface].boundary;
    if (boundary.type == io::Boundary::Type::velocity && totals[surface].mass > 0 &&
        !boundary.scalars[scalar].gives_value())
      return run.setup().place_of(io::boundary_paths(run.setup()).at(surface));
  }
  return std::nullopt;
}

}  // namespace

ScalarBounds::ScalarBounds(const RunView& run, std::int64_t origin)
    : run_(run),
      origin_(origin),
      next_look_(run.problem.last_step - (run.problem.last_step - origin) / 4) {
  const io::Case& setup = run.setup();
  if (!setup.fluid || setup.scalars.empty()) return;
  // A state from another run stands in for the initial field.
  std::vector<double> taken_over;
  for (const RunView& level : run.levels()) {
    cells_.push_back(cells_to_look_at(level));
    if (!run.files.origin.empty())
      std::ranges::copy(level.level().read_points(cells_.back()), std::back_inserter(taken_over));
  }
  const auto width = static_cast<std::size_t>(run.level().values_per_cell());
  for (std::size_t scalar = 0; scalar < setup.scalars.size(); ++scalar) {
    ScalarRange range;
    for (std::size_t i = CellValue::scalars + scalar; i < taken_over.size(); i += width)
      range.admit(taken_over[i]);
    range = allowed_range(run, scalar, range);
    const Watch watch{scalar, range};
    if (range.may_rise != range.may_fall || (!range.may_rise && is_wide(watch, range.given)))
      watches_.push_back(watch);
  }
}

std::vector<std::string> ScalarBounds::check(bool is_end, bool is_steady, bool has_started) {
  const std::int64_t step = run_.step();
  if (watches_.empty() || (step < next_look_ && !is_end)) return {};
  next_look_ = step + (run_.problem.last_step - origin_) / 16;
  std::vector<std::vector<double>> values;
  for (const RunView& level : run_.levels())
    values.push_back(level.level().read_fluid_points(cells_[values.size()]));
  std::vector<std::string> findings;
  std::vector<Watch> kept;
  for (const Watch& watch : watches_) {
    const io::Range bounds = present_bounds(watch, values);
    Excursion excursion;
    for (int level = 0; level < std::ssize(values) && is_wide(watch, bounds); ++level) {
      excursion = std::ranges::max(excursion, farthest(watch.scalar, bounds, level, values[level]),
                                   {}, &Excursion::share);
    }
    const bool is_beyond = excursion.share > (has_started ? warned_share : watch.unstable_share());
    if (is_beyond && (watch.was_beyond || is_steady)) {
      findings.push_back(in_words(watch, bounds, excursion));
    } else {
      kept.push_back({watch.scalar, watch.range, is_beyond});
    }
  }
  watches_ = std::move(kept);
  return findings;
}

bool ScalarBounds::is_wide(const Watch& watch, const io::Range& bounds) const {
  const codegen::ScalarPhysics& held = run_.problem.physics.scalars[watch.scalar];
  const double span = (bounds.highest - bounds.lowest) * held.scale;
  return std::isfinite(span) && span > 1e-6 * std::abs(held.offset);
}

io::Range ScalarBounds::present_bounds(const Watch& watch,
                                       const std::vector<std::vector<double>>& values) const {
  ScalarRange seen = watch.range;
  for (const std::vector<double>& level : values) {
    for (std::size_t i = CellValue::scalars + watch.scalar; i < level.size();
         i += run_.level().values_per_cell())
      seen.admit(level[i]);
  }
  return {watch.range.may_fall ? -run_.world.max(-seen.given.lowest) : watch.range.given.lowest,
          watch.range.may_rise ? run_.world.max(seen.given.highest) : watch.range.given.highest};
}

ScalarBounds::Excursion ScalarBounds::farthest(std::size_t scalar, const io::Range& bounds,
                                               int level, const std::vector<double>& values) const {
  const auto& [lowest, highest] = bounds;
  Excursion own;
  for (std::size_t i = 0; i < cells_[level].size(); ++i) {
    const double value = values[i * run_.level().values_per_cell() + CellValue::scalars + scalar];
    const double share = std::max(lowest - value, value - highest) / (highest - lowest);
    if (share > own.share) own = {share, value, cells_[level][i]};
  }
  const Extreme largest = largest_on_any_rank({own.share, own.cell}, run_.at_level(level));
  std::vector<double> found{own.share > 0 && own.cell == largest.cell ? own.value : 0};
  run_.world.share(found);
  return {largest.size, found[0], largest.cell, level};
}

std::string ScalarBounds::in_words(const Watch& watch, const io::Range& bounds,
                                   const Excursion& excursion) const {
  const Problem& problem = run_.problem;
  const codegen::ScalarPhysics& held = problem.physics.scalars[watch.scalar];
  const auto shown = [&](double value) {
    // A bound at zero has been rounded on its way through the offset.
    const double sum = held.offset + held.scale * value;
    return std::abs(sum) < 1e-12 * held.scale ? 0 : sum;
  };
  const std::string& name = run_.setup().scalars[watch.scalar].name;
  const auto& [lowest, highest] = bounds;
  // The held value swells with the density. One cell's is no guide: a lid's corner is dense, but
  // its error falls only with the cells' size.
  const double passed = std::clamp(excursion.value, lowest, highest);
  const double density = run_.diagnostics.totals().density_excess / run_.walls.fluid_volume;
  const bool is_compressed = passed * density / (excursion.value - passed) > 0.3;
  const double excess = excursion.share / warned_share;
  std::string remedy = "It is probably unstable there: use more cells, or a larger diffusivity.";
  const bool is_stable = excursion.share < watch.unstable_share();
  if (is_stable && is_compressed) {
    remedy = "It follows the lattice's density: " +
             shorter_step_remedy(problem, problem.units.time / std::sqrt(5 * excess));
  } else if (is_stable) {
    remedy =
        fmt::format("The grid is too coarse for its diffusivity: use cells {:.0f} times smaller.",
                    std::ceil(1.25 * excess));
  }
  if (const std::optional<std::string> inlet = inlet_without_value(run_, watch.scalar)) {
    remedy = fmt::format(
        "First give it a value at {}: with none, what enters copies the cells there, and errors "
        "add up.",
        *inlet);
  }
  std::string breach = fmt::format(
      "outside the {:.6g} to {:.6g} of its initial and fixed values by {:.0f}% of that range",
      shown(lowest), shown(highest), 100 * excursion.share);
  if (watch.range.may_rise || watch.range.may_fall) {
    const bool gains = watch.range.may_rise;
    breach = fmt::format(
        "though its fluxes and sources only {} it from {:.6g}. That is {:.0f}% of its largest {}",
        gains ? "raise" : "lower", shown(gains ? lowest : highest), 100 * excursion.share,
        gains ? "rise" : "fall");
  }
  return fmt::format("{} is {:.6g} in {}, {}, so it is not to be trusted near there. {}", name,
                     shown(excursion.value),
                     cell_in_words(run_.setup().domain.at_level(excursion.level), excursion.cell),
                     breach, remedy);
}

}  // namespace lbm::solver
