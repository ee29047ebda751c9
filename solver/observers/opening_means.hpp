#pragma once

#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// The openings' mean pressures, and their scalars weighted by the flow, at the present step.
class OpeningMeans {
 public:
  /// Collective. Measures nothing unless the case asks for means.
  OpeningMeans(const RunView& run, const std::vector<SurfaceTotals>& fluxes);

  /// Adds those of some surfaces together to their row of fluxes, if one of them is open.
  void append(std::vector<std::size_t> surfaces, std::vector<double>& row) const;

 private:
  double pressure_on(std::size_t surface) const;
  double scalar_on(const std::vector<std::size_t>& surfaces, std::size_t scalar) const;

  const RunView& run_;
  const std::vector<SurfaceTotals>& fluxes_;
  std::vector<OpeningTotals> totals_;
  std::map<int, Simulation::WindkesselPressures> windkessels_;
};

}  // namespace lbm::solver
