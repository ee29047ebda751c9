#include "solver/audit/scalar_bounds.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/audit/divergence.hpp"
#include "solver/audit/extremes.hpp"
#include "solver/geometry/parallel.hpp"
#include "solver/observers/cell_values.hpp"
#include "solver/warnings/warnings.hpp"

namespace lbm::solver {
namespace {

constexpr double warned_share = 0.05;
constexpr io::Range no_values{INFINITY, -INFINITY};
constexpr io::Range any_value{-INFINITY, INFINITY};

void widen(io::Range& range, const io::Range& other) {
  range = {std::min(range.lowest, other.lowest), std::max(range.highest, other.highest)};
}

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

/// As held, over all of the block's fluid: a sample could miss a small spot.
io::Range initial_range(const RunView& run, std::size_t scalar) {
  const io::Formula& initial = run.setup().scalars[scalar].initial;
  const codegen::ScalarPhysics& held = run.problem.physics.scalars[scalar];
  const comm::Box& block = run.walls.block;
  const comm::Index3 size = block.extent();
  std::vector<io::Range> rows(initial.is_constant() ? 0 : size[1] * size[2], no_values);
  parallel_for(std::ssize(rows), [&](std::int64_t row) {
    for (comm::Index3 cell = block.cell_at(row * size[0]); cell[0] < block.high[0]; ++cell[0]) {
      if (run.walls.is_solid(cell)) continue;
      const double value = initial.unchecked(run.setup().domain.centre_of(cell));
      if (std::isfinite(value)) widen(rows[row], {value, value});
    }
  });
  io::Range range = initial.is_constant() ? io::Range{initial({}), initial({})} : no_values;
  for (const io::Range& row : rows) widen(range, row);
  return {(range.lowest - held.offset) / held.scale, (range.highest - held.offset) / held.scale};
}

/// As held, over the block's links. A flux leaves no bounds.
io::Range fixed_range(const RunView& run, std::size_t scalar) {
  const codegen::Lattice& lattice = codegen::scalar_lattice(run.problem.physics.dimensions);
  io::Range range = no_values;
  for_each_link(run.walls, [&](const Link& link) {
    if (link.lattice != scalar + 1 || link.is_contact) return;
    if (run.walls.surfaces[link.surface].boundary.scalars[scalar].gives_value()) {
      // The uniform value that the rule leaves as it is.
      const double value =
          link.value / (lattice.weights[link.direction] * (1 - link.own - link.other - link.back));
      widen(range, {value, value});
    } else if (link.value != 0) {
      range = any_value;
    }
  });
  return range;
}

/// As held. A source leaves no bounds, and an initial value that varies is not followed.
io::Range range_in_bodies(const Problem& problem, std::size_t scalar) {
  const codegen::ScalarPhysics& held = problem.physics.scalars[scalar];
  io::Range range = no_values;
  for (const io::Body& body : problem.setup.bodies) {
    if (!body.scalars.contains(scalar)) continue;
    const io::SolidScalar& solid = body.scalars.at(scalar);
    if (!solid.source.is_zero() || !solid.initial.is_constant()) return any_value;
    const double value = (solid.initial({}) - held.offset) / held.scale;
    widen(range, {value, value});
  }
  for (const io::Body& body : problem.setup.moving_bodies) {
    const io::ScalarCondition& condition = body.boundary.scalars[scalar];
    if (!condition.gives_value()) continue;
    const double value = (condition.amount({}) - held.offset) / held.scale;
    widen(range, {value, value});
  }
  return range;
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
    if (!setup.scalars[scalar].source.is_zero()) continue;
    io::Range bounds = range_in_bodies(run.problem, scalar);
    for (const RunView& level : run.levels()) {
      widen(bounds, fixed_range(level, scalar));
      widen(bounds, initial_range(level, scalar));
    }
    for (std::size_t i = CellValue::scalars + scalar; i < taken_over.size(); i += width) {
      widen(bounds, {taken_over[i], taken_over[i]});
    }
    bounds = {-run.world.max(-bounds.lowest), run.world.max(bounds.highest)};
    const codegen::ScalarPhysics& held = run.problem.physics.scalars[scalar];
    // Rounding is all that a uniform field has to show.
    const double span = (bounds.highest - bounds.lowest) * held.scale;
    if (std::isfinite(span) && span > 1e-6 * std::abs(held.offset)) {
      watches_.push_back({scalar, bounds});
    }
  }
}

std::vector<std::string> ScalarBounds::check(bool is_end, bool is_steady, bool has_started) {
  const std::int64_t step = run_.step();
  if (watches_.empty() || (step < next_look_ && !is_end)) return {};
  next_look_ = step + (run_.problem.last_step - origin_) / 16;
  std::vector<std::vector<double>> values;
  for (const RunView& level : run_.levels())
    values.push_back(level.level().read_points(cells_[values.size()]));
  std::vector<std::string> findings;
  std::vector<Watch> kept;
  for (const Watch& watch : watches_) {
    Excursion excursion;
    for (int level = 0; level < std::ssize(values); ++level)
      excursion =
          std::ranges::max(excursion, farthest(watch, level, values[level]), {}, &Excursion::share);
    const bool is_beyond = excursion.share > (has_started ? warned_share : 1);
    if (is_beyond && (watch.was_beyond || is_steady)) {
      findings.push_back(in_words(watch, excursion));
    } else {
      kept.push_back({watch.scalar, watch.bounds, is_beyond});
    }
  }
  watches_ = std::move(kept);
  return findings;
}

ScalarBounds::Excursion ScalarBounds::farthest(const Watch& watch, int level,
                                               const std::vector<double>& values) const {
  const auto& [lowest, highest] = watch.bounds;
  Excursion own;
  for (std::size_t i = 0; i < cells_[level].size(); ++i) {
    const double value =
        values[i * run_.level().values_per_cell() + CellValue::scalars + watch.scalar];
    const double share = std::max(lowest - value, value - highest) / (highest - lowest);
    if (share > own.share) own = {share, value, cells_[level][i]};
  }
  const Extreme largest = largest_on_any_rank({own.share, own.cell}, run_.at_level(level));
  std::vector<double> found{own.share > 0 && own.cell == largest.cell ? own.value : 0};
  run_.world.share(found);
  return {largest.size, found[0], largest.cell, level};
}

std::string ScalarBounds::in_words(const Watch& watch, const Excursion& excursion) const {
  const Problem& problem = run_.problem;
  const codegen::ScalarPhysics& held = problem.physics.scalars[watch.scalar];
  const auto shown = [&](double value) {
    // A bound at zero has been rounded on its way through the offset.
    const double sum = held.offset + held.scale * value;
    return std::abs(sum) < 1e-12 * held.scale ? 0 : sum;
  };
  const std::string& name = run_.setup().scalars[watch.scalar].name;
  const auto& [lowest, highest] = watch.bounds;
  // The held value swells with the density. One cell's is no guide: a lid's corner is dense, but
  // its error falls only with the cells' size.
  const double passed = std::clamp(excursion.value, lowest, highest);
  const double density = run_.diagnostics.totals().density_excess / run_.walls.fluid_volume;
  const bool is_compressed = passed * density / (excursion.value - passed) > 0.3;
  const double excess = excursion.share / warned_share;
  std::string remedy = "It is probably unstable there: use more cells, or a larger diffusivity.";
  if (excursion.share < 1 && is_compressed) {
    remedy = "It follows the lattice's density: " +
             shorter_step_remedy(problem, problem.units.time / std::sqrt(5 * excess));
  } else if (excursion.share < 1) {
    remedy =
        fmt::format("The grid is too coarse for its diffusivity: use cells {:.0f} times smaller.",
                    std::ceil(1.25 * excess));
  }
  return fmt::format(
      "{} is {:.6g} in {}, outside the {:.6g} to {:.6g} of its initial and fixed values by {:.0f}% "
      "of that range, so it is not to be trusted near there. {}",
      name, shown(excursion.value),
      cell_in_words(run_.setup().domain.at_level(excursion.level), excursion.cell), shown(lowest),
      shown(highest), 100 * excursion.share, remedy);
}

}  // namespace lbm::solver
