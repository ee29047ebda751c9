#include "solver/observers/opening_means.hpp"

namespace lbm::solver {

OpeningMeans::OpeningMeans(const RunView& run, const std::vector<SurfaceTotals>& fluxes)
    : run_(run), fluxes_(fluxes) {
  if (!run.level().block.spec().measures_openings) return;
  totals_ = run.simulation.opening_totals();
  windkessels_ = run.simulation.windkessel_pressures();
}

double OpeningMeans::pressure_on(std::size_t surface) const {
  const io::Boundary& boundary = run_.walls.surfaces[surface].boundary;
  const Units& units = run_.problem.units;
  if (boundary.windkessel) return windkessels_.at(static_cast<int>(surface)).outlet;
  if (boundary.type == io::Boundary::Type::pressure && boundary.pressure.is_constant() &&
      !boundary.is_total)
    return boundary.pressure({}) * boundary.time_factor(run_.time());
  const OpeningTotals& total = totals_[surface];
  return units.pressure_level +
         (total.density / total.weight + run_.level().block.pressure_lift) * units.pressure();
}

// Where next to no net flow passes, the mean is that over the area.
double OpeningMeans::scalar_on(const std::vector<std::size_t>& surfaces, std::size_t scalar) const {
  const codegen::ScalarPhysics& held = run_.problem.physics.scalars[scalar];
  std::array<double, 2> sums{};
  std::array<double, 2> weights{};
  double traffic = 0;
  for (const std::size_t surface : surfaces) {
    const OpeningTotals& total = totals_[surface];
    const io::ScalarCondition& condition = run_.walls.surfaces[surface].boundary.scalars[scalar];
    const bool is_given =
        condition.kind == io::ScalarCondition::Kind::value && condition.amount.is_constant();
    const std::array own{fluxes_[surface].mass, total.weight};
    for (int i = 0; i < 2; ++i) {
      weights[i] += own[i];
      sums[i] += is_given ? own[i] * (condition.amount({}) - held.offset)
                          : held.scale * total.scalars[2 * scalar + i];
    }
    traffic += total.traffic;
  }
  const int kind = std::abs(weights[0]) > 1e-2 * traffic ? 0 : 1;
  return weights[kind] == 0 ? 0 : held.offset + sums[kind] / weights[kind];
}

void OpeningMeans::append(std::vector<std::size_t> surfaces, std::vector<double>& row) const {
  std::erase_if(surfaces, [&](std::size_t surface) {
    return !run_.walls.surfaces[surface].boundary.is_open();
  });
  if (totals_.empty() || surfaces.empty()) return;
  std::erase_if(surfaces, [&](std::size_t surface) { return totals_[surface].weight == 0; });
  double pressure = 0;
  double weight = 0;
  for (const std::size_t surface : surfaces) {
    weight += totals_[surface].weight;
    pressure += (pressure_on(surface) - pressure) * (totals_[surface].weight / weight);
  }
  row.push_back(pressure);
  for (std::size_t scalar = 0; scalar < run_.problem.physics.scalars.size(); ++scalar)
    row.push_back(scalar_on(surfaces, scalar));
}

}  // namespace lbm::solver
