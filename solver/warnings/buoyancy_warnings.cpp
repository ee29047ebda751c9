#include "solver/warnings/buoyancy_warnings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/setup/scalar_range.hpp"
#include "solver/warnings/warnings.hpp"

namespace lbm::solver {
namespace {

constexpr double warned_buoyant_density = 0.2;
constexpr double warned_speed = 0.3;  ///< On the lattice.

bool lets_fluid_through(const io::Case& setup, int axis) {
  return setup.domain.periodic[axis] ||
         (io::has_opening(setup.faces[2 * axis]) && io::has_opening(setup.faces[2 * axis + 1]));
}

/// The speed that a uniform acceleration reaches along an axis that lets the fluid through.
double speed_reached(const Problem& problem, int axis, double acceleration) {
  const io::Case& setup = problem.setup;
  double speed = setup.domain.periodic[axis]
                     ? acceleration * static_cast<double>(problem.last_step) * problem.units.time
                     : std::sqrt(2 * acceleration * setup.domain.size[axis]);
  // Bodies may leave only pores a few cells wide.
  const double friction = setup.bodies.empty()
                              ? problem.drive.friction
                              : setup.fluid->viscosity / std::pow(problem.units.length, 2);
  if (friction > 0) speed = std::min(speed, 1.5 * acceleration / friction);
  return speed;
}

}  // namespace

void check_buoyancy(const Problem& problem, std::vector<std::string>& warnings) {
  const io::Case& setup = problem.setup;
  for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
    const io::Scalar& scalar = setup.scalars[index];
    if (!scalar.buoyancy) continue;
    const auto& [gravity, expansion, reference] = *scalar.buoyancy;
    const double initial = typical_initial_value(setup, index);
    double density = 0;
    double speed = 0;
    for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
      const double acceleration = std::abs(gravity[axis] * expansion * (initial - reference));
      if (lets_fluid_through(setup, axis)) {
        speed += speed_reached(problem, axis, acceleration) / problem.units.velocity();
      } else {
        density += setup.fluid->density * acceleration * setup.domain.size[axis] /
                   problem.units.pressure();
      }
    }
    if (density <= warned_buoyant_density && speed <= warned_speed) continue;
    const double shortening = std::max(std::sqrt(density / 0.02), speed / 0.05);
    warnings.push_back(fmt::format(
        "{}: {} starts at {:.6g}, and its buoyancy's reference is {:.6g}. That force {}, so the "
        "run "
        "may diverge. Start near the reference, or move the reference to the fluid's mean; if both "
        "are meant, {}",
        setup.place_of("scalars." + scalar.name + ".initial"), scalar.name, initial, reference,
        density > warned_buoyant_density
            ? fmt::format("changes the lattice's density by {:.0f}%", 100 * density)
            : fmt::format("drives the fluid to Mach {:.2g} on the lattice", speed * std::sqrt(3.0)),
        shorter_step_remedy(problem, problem.units.time / shortening)));
  }
}

}  // namespace lbm::solver
