#include "solver/run/passages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "solver/boundary/wall_checks.hpp"
#include "solver/run/divergence.hpp"
#include "solver/run/extremes.hpp"

namespace lbm::solver {
namespace {

constexpr double warned_entering_speed = 0.4;  ///< Of the largest speed.
constexpr double warned_throat_speed = 0.7;    ///< Likewise.

/// Whether something other than openings could rightly drive a stream between equal pressures.
bool is_driven_within(const Problem& problem) {
  const Drive& drive = problem.drive;
  return drive.acceleration > 0 || drive.has_sliding_face ||
         std::ranges::any_of(problem.setup.bodies, is_moving_wall, &io::Body::boundary) ||
         has_buoyancy(problem.setup);
}

/// The surfaces that hold a steady and uniform static pressure, by that pressure.
std::map<double, std::vector<bool>> openings_by_pressure(const std::vector<Surface>& surfaces) {
  using enum io::Boundary::Type;
  std::map<double, std::vector<bool>> levels;
  for (std::size_t surface = 0; surface < surfaces.size(); ++surface) {
    const io::Boundary& boundary = surfaces[surface].boundary;
    if ((boundary.type != pressure && boundary.type != outflow) || boundary.is_total ||
        !boundary.pressure.is_constant() || !boundary.time_factor.is_one()) {
      continue;
    }
    levels.try_emplace(boundary.pressure({}), surfaces.size()).first->second[surface] = true;
  }
  return levels;
}

struct Throughflow {
  std::array<std::int64_t, 2> in_and_out{};  ///< Whole numbers, so that their sum is exact.
  Extreme entering;
  std::size_t surface = 0;  ///< At which that is.
};

Throughflow flow_through(const RunView& run, const std::vector<bool>& is_chosen) {
  const auto is_across = [&](const Link& link) {
    return link.lattice == 0 && is_chosen[link.surface] &&
           link.direction <= 2 * run.problem.physics.dimensions;
  };
  const CellSample sample(run, std::ranges::count_if(run.walls.links, is_across));
  std::vector<const Link*> links;
  std::vector<comm::Index3> cells;
  for (const Link& link : run.walls.links) {
    if (!is_across(link) || !sample.takes(run.walls.block.cell_at(link.cell))) continue;
    links.push_back(&link);
    cells.push_back(run.walls.block.cell_at(link.cell));
  }
  const std::vector<double> values = run.simulation.read_points(cells);
  Throughflow flow;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const codegen::Velocity& outward = run.problem.link_lattice().velocities[links[i]->direction];
    const double* velocity = &values[i * run.simulation.values_per_cell() + CellValue::velocity];
    const double entering = -std::inner_product(outward.begin(), outward.end(), velocity, 0.0);
    flow.in_and_out[entering > 0 ? 0 : 1] += std::llround(std::abs(entering) * 0x1p40);
    if (entering <= flow.entering.size) continue;
    flow.entering = {entering, cells[i]};
    flow.surface = links[i]->surface;
  }
  run.world.sum(flow.in_and_out);
  const Extreme own = flow.entering;
  flow.entering = largest_on_any_rank(own, run);
  const bool is_own = own.size > 0 && own.cell == flow.entering.cell;
  flow.surface = run.world.max(static_cast<std::int64_t>(is_own ? flow.surface : 0));
  return flow;
}

}  // namespace

std::optional<std::string> stray_stream_finding(const RunView& run) {
  const Problem& problem = run.problem;
  if (!problem.drive.has_inlet && problem.drive.pressure_difference == 0) return std::nullopt;
  if (is_driven_within(problem)) return std::nullopt;
  // A pulsing flow turns near the walls first, so for a moment it goes both ways.
  const double scale = std::max(
      run.diagnostics.totals().max_speed,
      problem.drive_varies() ? 2 * problem.drive.expected_speed / problem.units.velocity() : 0);
  for (const auto& [level, is_chosen] : openings_by_pressure(run.walls.surfaces)) {
    const Throughflow flow = flow_through(run, is_chosen);
    const auto [less, more] = std::minmax(flow.in_and_out[0], flow.in_and_out[1]);
    if (10 * less <= more || flow.entering.size <= warned_entering_speed * scale) continue;
    return fmt::format(
        "fluid enters through {} at {:.3g} in {}, while other fluid leaves at the same pressure. "
        "That pressure does not pay for the speed, so the stream may be feeding itself. For still "
        "surroundings give these openings `type: pressure` and `total: true`; for a stream that "
        "is meant, give its `velocity`; at an outlet, lengthen the domain.",
        run.setup().place_of(io::boundary_paths(run.setup()).at(flow.surface)),
        flow.entering.size * problem.units.velocity(),
        cell_in_words(run.setup().domain, flow.entering.cell));
  }
  return std::nullopt;
}

std::optional<std::string> throat_finding(const RunView& run) {
  const CellSample sample(run, std::ssize(run.walls.narrow_cells));
  std::vector<comm::Index3> cells;
  for (const std::int64_t index : run.walls.narrow_cells) {
    const comm::Index3 cell = run.walls.block.cell_at(index);
    if (sample.takes(cell)) cells.push_back(cell);
  }
  const std::vector<double> values = run.simulation.read_points(cells);
  Extreme own;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const double* u = &values[i * run.simulation.values_per_cell() + CellValue::velocity];
    own.offer(std::hypot(u[0], u[1], u[2]), cells[i]);
  }
  const Extreme fastest = largest_on_any_rank(own, run);
  const double speed = fastest.size * run.problem.units.velocity();
  // The wedge under a wheel moves with its walls, and holds nothing back.
  if (fastest.size <= warned_throat_speed * run.diagnostics.totals().max_speed ||
      speed <= 1.5 * run.problem.drive.prescribed_speed) {
    return std::nullopt;
  }
  return fmt::format(
      "the flow passes at {:.3g} through a gap only one or two cells wide, in {}. It is not "
      "resolved there, so the flow rate or the pressure drop may be far off. Use cells small "
      "enough that four or more span the gap.",
      speed, cell_in_words(run.setup().domain, fastest.cell));
}

}  // namespace lbm::solver
