#include "solver/audit/passages.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "solver/audit/extremes.hpp"
#include "solver/boundary/checks/wall_checks.hpp"

namespace lbm::solver {
namespace {

constexpr double warned_entering_speed = 0.4;  ///< Of the largest speed.
constexpr double warned_throat_speed = 0.7;    ///< Likewise.

/// Whether something other than openings could rightly drive a stream between equal pressures.
bool is_driven_within(const Problem& problem) {
  const Drive& drive = problem.drive;
  return drive.acceleration > 0 || drive.has_sliding_face || !problem.setup.moving_bodies.empty() ||
         std::ranges::any_of(problem.setup.bodies, is_moving_wall, &io::Body::boundary) ||
         has_buoyancy(problem.setup);
}

/// The pressure of an opening, if it is steady and uniform.
std::optional<double> level_of(const io::Boundary& boundary) {
  using enum io::Boundary::Type;
  const bool has_level = (boundary.type == pressure || boundary.type == outflow) &&
                         boundary.pressure.is_constant() && boundary.time_factor.is_one() &&
                         !boundary.windkessel;
  return has_level ? std::optional(boundary.pressure({})) : std::nullopt;
}

/// Whether a velocity is that of a stream which the case prescribes at a slant to an opening.
bool is_yawed_stream(const Problem& problem, const double* velocity, double entering) {
  const double speed = std::hypot(velocity[0], velocity[1], velocity[2]);
  const double prescribed = problem.drive.prescribed_speed / problem.units.velocity();
  return entering < 0.95 * speed && std::abs(speed - prescribed) < 0.1 * prescribed;
}

/// What crosses the openings of one pressure.
struct Throughflow {
  std::array<std::int64_t, 2> in_and_out{};  ///< Whole numbers, so that their sum is exact.
  Extreme entering;
  std::size_t surface = 0;  ///< At which that is.
};

/// What enters with a total pressure has paid for its speed, and does not count.
std::map<double, Throughflow> flows_of_level(const RunView& run) {
  std::map<double, Throughflow> flows;
  std::vector<Throughflow*> flow_of_surface;
  for (const Surface& surface : run.walls.surfaces) {
    const std::optional<double> level = level_of(surface.boundary);
    flow_of_surface.push_back(level ? &flows[*level] : nullptr);
  }
  const auto is_across = [&](const Link& link) {
    return link.lattice == 0 && link.is_owned && flow_of_surface[link.surface] != nullptr &&
           link.direction <= 2 * run.problem.physics.dimensions;
  };
  const CellSample sample(run, std::ranges::count_if(run.walls.links, is_across));
  const double area = static_cast<double>(sample.stride()) * run.problem.face_area();
  std::vector<const Link*> links;
  std::vector<comm::Index3> cells;
  for (const Link& link : run.walls.links) {
    if (!is_across(link) || !sample.takes(run.walls.block.cell_at(link.cell))) continue;
    links.push_back(&link);
    cells.push_back(run.walls.block.cell_at(link.cell));
  }
  const std::vector<double> values = run.level().read_points(cells);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const codegen::Velocity& outward = run.problem.link_lattice().velocities[links[i]->direction];
    const double* velocity = &values[i * run.level().values_per_cell() + CellValue::velocity];
    const double entering = -std::inner_product(outward.begin(), outward.end(), velocity, 0.0);
    if (entering > 0 && run.walls.surfaces[links[i]->surface].boundary.is_total) continue;
    Throughflow& flow = *flow_of_surface[links[i]->surface];
    flow.in_and_out[entering > 0 ? 0 : 1] += std::llround(std::abs(entering) * area * 0x1p32);
    if (entering <= flow.entering.size || is_yawed_stream(run.problem, velocity, entering))
      continue;
    flow.entering = {entering, cells[i]};
    flow.surface = links[i]->surface;
  }
  for (auto& [level, flow] : flows) {
    run.world.sum(flow.in_and_out);
    const Extreme own = flow.entering;
    flow.entering = largest_on_any_rank(own, run);
    const bool is_own = own.size > 0 && own.cell == flow.entering.cell;
    flow.surface = run.world.max(static_cast<std::int64_t>(is_own ? flow.surface : 0));
  }
  return flows;
}

std::map<double, Throughflow> flows_by_pressure(const RunView& run) {
  std::map<double, Throughflow> flows;
  for (const RunView& level : run.levels()) {
    for (const auto& [pressure, part] : flows_of_level(level)) {
      Throughflow& flow = flows[pressure];
      for (int way = 0; way < 2; ++way) flow.in_and_out[way] += part.in_and_out[way];
      if (part.entering.size > flow.entering.size) flow.surface = part.surface;
      flow.entering.offer(part.entering);
    }
  }
  return flows;
}

/// The fastest cell between walls that are one or two cells apart.
Extreme fastest_in_gaps(const RunView& run) {
  const CellSample sample(run, std::ssize(run.walls.narrow_cells));
  std::vector<comm::Index3> cells;
  for (const std::int64_t index : run.walls.narrow_cells) {
    const comm::Index3 cell = run.walls.block.cell_at(index);
    if (sample.takes(cell)) cells.push_back(cell);
  }
  const std::vector<double> values = run.level().read_points(cells);
  Extreme own;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const double* u = &values[i * run.level().values_per_cell() + CellValue::velocity];
    own.offer({std::hypot(u[0], u[1], u[2]), cells[i]});
  }
  return largest_on_any_rank(own, run);
}

/// Whether the flow of a cell has all but ended two cells away on both its sides. That also finds a
/// hole in a sheet or in a face, which has no walls along it.
bool is_thin_stream(const RunView& run, const comm::Index3& cell) {
  const io::Domain& domain = run.setup().domain;
  comm::Box around;
  for (int axis = 0; axis < 3; ++axis) {
    around.low[axis] = std::max<std::int64_t>(cell[axis] - 2, 0);
    around.high[axis] = std::min(cell[axis] + 3, domain.cells[axis]);
  }
  const SharedFlow flow(run, {around});
  const auto velocity_at = [&](int axis, int offset) {
    comm::Index3 point{cell[0] - around.low[0], cell[1] - around.low[1], cell[2] - around.low[2]};
    point[axis] += offset;
    return flow.at(point) + CellValue::velocity;
  };
  const double* u = velocity_at(0, 0);
  const auto along_stream = [&](const double* other) {
    return std::inner_product(u, u + 3, other, 0.0);
  };
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    if (around.extent()[axis] < 5) continue;
    const double beside =
        std::max(along_stream(velocity_at(axis, -2)), along_stream(velocity_at(axis, 2)));
    if (3 * beside < along_stream(u)) return true;
  }
  return false;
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
  const std::map<double, Throughflow> flows = flows_by_pressure(run);
  for (const auto& [level, flow] : flows) {
    // Beside an inlet, a fall of a hundredth of the stream's dynamic pressure is not what drives
    // it.
    const double head = 1.5 * flow.entering.size * flow.entering.size * problem.units.pressure();
    std::int64_t leaving = 0;
    for (auto exit = flows.lower_bound(problem.drive.has_inlet ? level - head / 100 : level);
         exit != flows.end(); ++exit) {
      leaving += exit->second.in_and_out[1];
    }
    const auto [less, more] = std::minmax(flow.in_and_out[0], leaving);
    if (10 * less <= more || flow.entering.size <= warned_entering_speed * scale) continue;
    return fmt::format(
        "fluid enters through {} at {:.3g} in {}, while other fluid leaves at no lower a pressure. "
        "That pressure does not pay for the speed, so the stream may be feeding itself. For still "
        "surroundings give these openings `type: pressure` and `total: true`; for a stream that "
        "is meant, give its `velocity`; at an outlet, lengthen the domain.",
        run.setup().place_of(io::boundary_paths(run.setup()).at(flow.surface)),
        flow.entering.size * problem.units.velocity(), place_in_words(run, flow.entering));
  }
  return std::nullopt;
}

std::optional<std::string> throat_finding(const RunView& run, const FlowExtremes& extremes) {
  const auto rushes = [&](const Extreme& through) {
    // The wedge under a wheel moves with its walls, and holds nothing back.
    return through.size > warned_throat_speed * run.diagnostics.totals().max_speed &&
           through.size * run.problem.units.velocity() > 1.5 * run.problem.drive.prescribed_speed;
  };
  Extreme fastest;
  for (const RunView& level : run.levels()) fastest.offer(fastest_in_gaps(level));
  if (!rushes(fastest)) {
    fastest = extremes.speed;
    if (!rushes(fastest) || !is_thin_stream(run.at_level(fastest.level), fastest.cell))
      return std::nullopt;
  }
  return fmt::format(
      "the flow passes at {:.3g} in a stream no more than three cells wide, in {}. It is not "
      "resolved there, so the flow rate or the pressure drop may be far off. For an error of a few "
      "percent, use cells small enough that ten span it.",
      fastest.size * run.problem.units.velocity(), place_in_words(run, fastest));
}

}  // namespace lbm::solver
