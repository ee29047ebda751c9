#include "solver/boundary/outflow.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::solver {
namespace {

/// Over the domain's length. The echo of a pulse is half this times the pulse's share of that
/// length. The pull may be firmer where friction stops sound anyway, and must be where the
/// outflow's pressure is part of what drives the flow.
double firmness(const Problem& problem, double length) {
  const double damping = problem.drive.friction * problem.units.time * std::sqrt(3.0) * length;
  return 0.5 + damping * (problem.drive.is_pressure_driven() ? 20 : damping);
}

/// Sound rides on the flow, which leaves at about the speed at which it enters opposite.
double leaving_speed(const Problem& problem, int face) {
  double speed = 0;
  for (const io::Patch& patch : problem.setup.faces[face ^ 1]) {
    const io::Boundary& opposite = patch.boundary;
    if (opposite.type == io::Boundary::Type::pressure) {
      speed = std::max(speed, problem.drive.expected_speed * 2 / 3);
    } else if (opposite.type == io::Boundary::Type::velocity) {
      const bool is_uniform = opposite.velocity[face / 2].is_constant();
      speed = std::max(speed, std::min(opposite.fastest, problem.drive.expected_speed) *
                                  (is_uniform ? 1 : 2.0 / 3));
    }
  }
  return std::min(speed / problem.units.velocity(), 0.2);
}

/// The share of the echo's term that is stable. With one or two rates near 2, waves two cells wide
/// are hardly damped, and the term returns them stronger than they came. The numbers are from the
/// eigenvalues of a linearised step in a channel, on each lattice.
double stable_share(const Problem& problem) {
  const std::string& collision = problem.setup.method.collision;
  if (codegen::has_closure(collision)) return 1;
  const double even = problem.physics.flow->relaxation_time - 0.5;
  const double odd = codegen::has_two_rates(collision) ? problem.physics.flow->magic / even : even;
  const double enough = problem.setup.method.lattice == "D3Q27" ? 0.03 : 0.02;
  return std::min(1.0, std::pow((6 * even + odd) / 7 / enough, 2));
}

}  // namespace

Outflow outflow_of(const Problem& problem, int face, const io::Boundary& boundary) {
  const double wave_speed = leaving_speed(problem, face) + 1 / std::sqrt(3.0);
  const double echo = stable_share(problem) * (wave_speed - 1) / (wave_speed + 1);
  const auto length = static_cast<double>(problem.setup.domain.cells[face / 2]);
  return {echo, std::min(1.0, (1 - echo) * firmness(problem, length) / length),
          problem.units.density_excess(boundary.pressure({}))};
}

}  // namespace lbm::solver
