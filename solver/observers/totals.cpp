// The tables of sums that the device takes: the monitor, the fluxes and the forces.
#include <map>

#include "io/case/tables.hpp"
#include "solver/observers/opening_means.hpp"

namespace lbm::solver {
namespace {

std::vector<double> monitor_row(const RunView& run) {
  const Units& units = run.problem.units;
  const Totals& totals = run.diagnostics.totals();
  const auto cells = static_cast<double>(comm::product(run.setup().domain.cells));
  const double fluid_cells = run.walls.fluid_volume;
  std::vector<double> row{run.time(), (fluid_cells + totals.density_excess) * units.mass(),
                          totals.kinetic_energy / cells * units.velocity() * units.velocity(),
                          totals.max_speed * units.velocity(), run.diagnostics.residual()};
  for (int axis = 0; axis < units.dimensions; ++axis) {
    row.push_back(totals.velocity[axis] / cells * units.velocity());
  }
  for (std::size_t index = 0; index < totals.scalars.size(); ++index) {
    const codegen::ScalarPhysics& scalar = run.problem.physics.scalars[index];
    const double volume =
        fluid_cells + (run.walls.conductors ? run.walls.conductors->volumes[index] : 0);
    row.push_back((scalar.offset * volume + scalar.scale * totals.scalars[index]) / cells);
  }
  for (std::size_t index = 0; run.setup().output.has_means && index < totals.scalars.size();
       ++index) {
    const codegen::ScalarPhysics& scalar = run.problem.physics.scalars[index];
    const double in_fluid = totals.scalars[index] - totals.scalars_in_bodies[index];
    row.push_back(fluid_cells > 0 ? scalar.offset + scalar.scale * in_fluid / fluid_cells : 0);
  }
  return row;
}

std::vector<double> flux_row(const RunView& run, const std::vector<SurfaceTotals>& totals,
                             const std::vector<std::size_t>& surfaces) {
  const std::vector<codegen::ScalarPhysics>& scalars = run.problem.physics.scalars;
  std::vector<double> row(2 + scalars.size());
  for (const std::size_t surface : surfaces) {
    const SurfaceTotals& total = totals[surface];
    row[1] += total.mass;
    const double carrier = run.walls.surfaces[surface].passes_fluid() ? total.mass : 0;
    for (std::size_t index = 0; index < scalars.size(); ++index) {
      row[2 + index] +=
          scalars[index].scale * total.scalars[index] + scalars[index].offset * carrier;
    }
  }
  for (double& value : row) value *= run.problem.units.flow_rate();
  row[0] = run.time();
  return row;
}

/// The force whose coefficient is one.
std::optional<double> reference_force(const io::Case& setup) {
  const io::Reference& given = setup.reference;
  if (!given.gives_coefficients()) return std::nullopt;
  return 0.5 * setup.fluid->density * *given.velocity * *given.velocity * given.area.value();
}

void append_vector(std::vector<double>& row, int dimensions, const io::Vector3& vector,
                   double unit = 1) {
  for (int axis = 0; axis < dimensions; ++axis) row.push_back(vector[axis] * unit);
}

void append_turning(std::vector<double>& row, int dimensions, const io::Vector3& vector,
                    double unit = 1) {
  for (int axis = dimensions == 3 ? 0 : 2; axis < 3; ++axis) row.push_back(vector[axis] * unit);
}

/// After the force, which follows the time.
void append_coefficients(std::vector<double>& row, const io::Case& setup) {
  const std::optional<double> reference = reference_force(setup);
  for (int axis = 0; reference && axis < setup.domain.dimensions; ++axis)
    row.push_back(row[1 + axis] / *reference);
}

std::vector<double> force_row(const RunView& run, const SurfaceTotals& total,
                              const io::Vector3& friction) {
  const Units& units = run.problem.units;
  std::vector<double> row{run.time()};
  append_vector(row, units.dimensions, total.force, units.force());
  append_turning(row, units.dimensions, total.torque, units.torque());
  append_coefficients(row, run.setup());
  if (run.setup().output.splits_forces)
    append_vector(row, units.dimensions, friction, units.force());
  return row;
}

std::vector<double> moving_force_row(const RunView& run, const MovingTotals& total) {
  const int dimensions = run.problem.units.dimensions;
  std::vector<double> row{run.time()};
  append_vector(row, dimensions, total.force);
  append_turning(row, dimensions, total.torque);
  append_coefficients(row, run.setup());
  append_vector(row, dimensions, total.position);
  append_vector(row, dimensions, total.velocity);
  append_turning(row, dimensions, total.spin);
  row.push_back(total.power);
  return row;
}

}  // namespace

Observer monitor_observer(const RunView& run, const io::Schedule& schedule) {
  const int table = run.files.announce_table("monitor.csv", io::monitor_columns(run.setup()));
  return {Observer::Kind::monitor, schedule,
          [&run, table] { run.files.add_row(table, run.step(), monitor_row(run)); }};
}

Observer flux_observer(const RunView& run, const io::Schedule& schedule) {
  std::map<std::string, std::vector<std::size_t>> by_name;
  for (std::size_t index = 0; index < run.walls.surfaces.size(); ++index) {
    const Surface& surface = run.walls.surfaces[index];
    const std::string face = surface.face ? io::face_names.at(*surface.face) : "";
    if (surface.face) by_name[face].push_back(index);
    if (!surface.name.empty() && surface.name != face) by_name[surface.name].push_back(index);
  }
  std::map<int, std::vector<std::size_t>> by_table;
  for (const auto& [name, surfaces] : by_name) {
    by_table[run.files.announce_table(io::table_file("fluxes", name),
                                      io::flux_columns(run.setup(), name))] = surfaces;
  }
  std::vector<int> moving_tables;
  for (const io::Body& body : run.setup().moving_bodies)
    moving_tables.push_back(run.files.announce_table(io::table_file("fluxes", body.name),
                                                     io::flux_columns(run.setup(), body.name)));
  return {Observer::Kind::monitor, schedule, [&run, by_table, moving_tables] {
            auto moving_table = moving_tables.begin();
            for (const MovingTotals& total : run.simulation.moving_totals()) {
              std::vector<double> row{run.time(), 0};
              std::ranges::copy(total.scalars, std::back_inserter(row));
              run.files.add_row(*moving_table++, run.step(), row);
            }
            if (by_table.empty()) return;
            const std::vector<SurfaceTotals> totals = run.simulation.surface_totals();
            const OpeningMeans means(run, totals);
            for (const auto& [table, surfaces] : by_table) {
              std::vector<double> row = flux_row(run, totals, surfaces);
              means.append(surfaces, row);
              run.files.add_row(table, run.step(), row);
            }
          }};
}

Observer force_observer(const RunView& run, const io::Schedule& schedule) {
  const auto announce = [&](const io::Body& body) {
    return run.files.announce_table(io::table_file("forces", body.name),
                                    io::force_columns(run.setup(), body));
  };
  std::map<int, std::size_t> by_table;
  for (std::size_t index = 0; index < run.walls.surfaces.size(); ++index) {
    const Surface& surface = run.walls.surfaces[index];
    if (!surface.body) continue;
    by_table[announce(run.setup().bodies[*surface.body])] = index;
  }
  std::vector<int> moving_tables;
  std::ranges::transform(run.setup().moving_bodies, std::back_inserter(moving_tables), announce);
  return {
      Observer::Kind::rows, schedule, [&run, by_table, moving_tables] {
        auto moving_table = moving_tables.begin();
        for (const MovingTotals& total : run.simulation.moving_totals())
          run.files.add_row(*moving_table++, run.step(), moving_force_row(run, total));
        if (by_table.empty()) return;
        const std::vector<SurfaceTotals> totals = run.simulation.surface_totals(SurfaceSet::bodies);
        const std::vector<io::Vector3> frictions = run.simulation.frictions();
        for (const auto& [table, surface] : by_table) {
          run.files.add_row(table, run.step(), force_row(run, totals[surface], frictions[surface]));
        }
      }};
}

}  // namespace lbm::solver
