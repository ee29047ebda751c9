#include "solver/openings/circuit.hpp"

#include <numeric>
#include <utility>

namespace lbm::solver {

Circuit::Circuit(const Problem& problem, const Walls& walls)
    : problem_(&problem),
      walls_(&walls),
      initial_(problem.units.density_excess(std::midpoint(
          problem.setup.initial.pressures.lowest, problem.setup.initial.pressures.highest))) {
  const Units& units = problem.units;
  const double resistance_unit = units.pressure() / units.flow_rate();
  for (int surface = 0; surface < std::ssize(walls.surfaces); ++surface) {
    const io::Boundary& boundary = walls.surfaces[surface].boundary;
    if (walls.surfaces[surface].passes_fluid() && boundary.type != io::Boundary::Type::pressure)
      inlets_.push_back(surface);
    if (!boundary.windkessel) continue;
    const auto [proximal, compliance, distal] = *boundary.windkessel;
    const double steps = distal * compliance / units.time;
    const double gain = distal / resistance_unit / (steps + 1);
    const double beyond = units.density_excess(boundary.pressure({}));
    outlets_.push_back({surface, steps / (steps + 1), gain, proximal / resistance_unit + gain,
                        beyond, problem.drive.pressure_floats ? initial_ : beyond});
  }
}

std::vector<double> Circuit::set(std::int64_t step, std::vector<double> stored) {
  step_ = step;
  for (std::size_t i = 0; problem_->drive.pressure_floats && i < outlets_.size(); ++i)
    outlets_[i].stored = std::exchange(stored[i], 0);
  return stored;
}

std::vector<double> Circuit::start(std::int64_t step) {
  std::vector<double> stored;
  stored.reserve(outlets_.size());
  for (const Outlet& outlet : outlets_) stored.push_back(initial_ - outlet.distal);
  return set(step, std::move(stored));
}

void Circuit::advance() {
  const std::int64_t step = step_++;
  if (!problem_->drive.pressure_floats) return;
  const auto at_no_flow = [](const Outlet& outlet) {
    return outlet.distal + outlet.keep * outlet.stored;
  };
  double inflow = 0;
  for (const int inlet : inlets_) {
    const Surface& surface = walls_->surfaces[inlet];
    inflow += surface.whole_driven_mass * surface.time_factor(step, problem_->units.time);
  }
  double conductance = 0;
  for (const Outlet& outlet : outlets_) {
    conductance += 1 / outlet.resistance;
    inflow += at_no_flow(outlet) / outlet.resistance;
  }
  const double pressure = inflow / conductance;
  lift_ = pressure - initial_;
  for (Outlet& outlet : outlets_) {
    outlet.flow = (pressure - at_no_flow(outlet)) / outlet.resistance;
    outlet.stored = outlet.keep * outlet.stored + outlet.gain * outlet.flow;
  }
}

}  // namespace lbm::solver
