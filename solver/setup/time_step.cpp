#include "solver/setup/time_step.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/case/reader/read_case.hpp"
#include "io/files/text.hpp"
#include "solver/setup/ringing.hpp"

namespace lbm::solver {
namespace {

constexpr double never_warned = std::numeric_limits<double>::infinity();

double rounded_down(double value) {
  const double last_digit = std::pow(10, std::floor(std::log10(value)) - 1);
  return io::with_digits(std::floor(value / last_digit * (1 + 1e-9)) * last_digit, 2);
}

/// The time step for each unit by which the relaxation time exceeds 1/2.
double diffusive_step(const io::Case& setup, double diffusivity, bool of_flow) {
  const codegen::Lattice& lattice = of_flow ? codegen::lattice_named(setup.method.lattice)
                                            : codegen::scalar_lattice(setup.domain.dimensions);
  return lattice.sound_speed_squared * setup.domain.spacing * setup.domain.spacing / diffusivity;
}

/// The viscosity, or with no fluid the largest diffusivity.
double leading_diffusivity(const io::Case& setup) {
  if (setup.fluid) return setup.fluid->viscosity;
  return std::ranges::max(setup.scalars, {}, &io::Scalar::diffusivity).diffusivity;
}

double step_of_relaxation(const io::Case& setup, double relaxation_time) {
  const codegen::Lattice& lattice = setup.fluid ? codegen::lattice_named(setup.method.lattice)
                                                : codegen::scalar_lattice(setup.domain.dimensions);
  return lattice.sound_speed_squared * (relaxation_time - 0.5) * setup.domain.spacing *
         setup.domain.spacing / leading_diffusivity(setup);
}

double step_of_velocity(const io::Case& setup, double lattice_velocity) {
  return lattice_velocity * setup.domain.spacing / setup.method.max_velocity.value();
}

/// With no fluid, by how much the bodies that conduct shorten the usual step. One that is faster
/// still is nearly steady all along, and its long relaxation time does no harm.
double solid_lead(const io::Case& setup) {
  double lead = 1;
  for (const io::Body& body : setup.bodies) {
    for (const auto& [scalar, solid] : body.scalars)
      lead = std::max(lead, solid.diffusivity / leading_diffusivity(setup));
  }
  return std::min(lead, 16.0);
}

/// The finest level has the largest relaxation time.
StepLimit relaxation_limit(const io::Case& setup, const std::string& key, double coarse_unit,
                           double tolerated, double warned) {
  const double unit = std::ldexp(coarse_unit, -setup.finest_level());
  const std::string subject =
      setup.refinements.empty() ? "the relaxation time" : "the finest level's relaxation time";
  return {key,
          "to keep " + subject + " near 1",
          0.5 * unit,
          (tolerated - 0.5) * unit,
          (warned - 0.5) * unit,
          [unit, subject](double step) {
            return fmt::format(
                "{} {:.4g} is large, which costs accuracy at walls and in transients", subject,
                0.5 + step / unit);
          }};
}

/// A pressure difference is a difference in density, and an error of that size in the velocity.
StepLimit density_limit(const io::Case& setup, const Drive& drive) {
  const double density = setup.fluid->density;
  const double viscous =
      drive.has_inlet ? density * drive.friction * drive.length * drive.prescribed_speed * 2 / 3
                      : 0;
  const double pressure = std::max(drive.pressure_difference, viscous);
  const double whole = setup.domain.spacing * std::sqrt(density / (3 * pressure));
  return {"boundaries",
          "to keep the density nearly constant",
          whole * std::sqrt(0.005),
          whole * std::sqrt(0.01),
          whole * std::sqrt(0.05),
          [pressure, whole](double step) {
            return fmt::format(
                "a pressure difference of about {:.3g} changes the lattice's density by {:.0f}%, "
                "which is an error of that order",
                pressure, 100 * std::pow(step / whole, 2));
          }};
}

}  // namespace

double usual_time_step(const io::Case& setup) {
  const io::Method& method = setup.method;
  if (!method.sets_time_step) {
    return setup.fluid ? step_of_velocity(setup, io::Method{}.lattice_velocity)
                       : std::ldexp(step_of_relaxation(setup, 1) / solid_lead(setup),
                                    -setup.finest_level());
  }
  return method.relaxation_time ? step_of_relaxation(setup, *method.relaxation_time)
                                : step_of_velocity(setup, method.lattice_velocity);
}

std::vector<StepLimit> step_limits(io::Case& setup, const Drive& drive, double end) {
  std::vector<StepLimit> limits;
  for (const io::Scalar& scalar : setup.scalars) {
    limits.push_back(relaxation_limit(setup, "scalars." + scalar.name + ".diffusivity",
                                      diffusive_step(setup, scalar.diffusivity, false), 10, 10));
  }
  if (!setup.fluid) return limits;
  // With TRT a creeping flow does not depend on the relaxation time.
  const bool is_free = codegen::has_two_rates(setup.method.collision) &&
                       drive.expected_speed * setup.domain.spacing <=
                           creeping_limit(setup) * setup.fluid->viscosity * (1 + 1e-9);
  limits.push_back(relaxation_limit(
      setup, setup.places.contains("fluid.reynolds") ? "fluid.reynolds" : "fluid.viscosity",
      diffusive_step(setup, setup.fluid->viscosity, true), is_free ? 5 : 1.2, is_free ? 5 : 2));
  const double crossing = setup.domain.spacing / drive.expected_speed;
  limits.push_back({"method.max_velocity", "for the peak of a time factor", 0.05 * crossing,
                    0.1 * crossing, never_warned});
  limits.push_back(density_limit(setup, drive));
  add_ringing_limits(setup, drive, end, limits);
  return limits;
}

double settle_time_step(io::Case& setup, const std::vector<StepLimit>& limits,
                        std::optional<double> inherited) {
  io::Method& method = setup.method;
  double step = usual_time_step(setup);
  if (method.sets_time_step) {
    return inherited && std::abs(*inherited - step) <= 1e-9 * step ? *inherited : step;
  }
  if (!setup.fluid) {
    step = inherited.value_or(step);
    method.relaxation_time =
        io::with_digits(0.5 + step / diffusive_step(setup, leading_diffusivity(setup), false), 14);
    io::settle_default(setup, "method", "relaxation_time", *method.relaxation_time);
    return step;
  }
  double wanted = step;
  for (const StepLimit& limit : limits) {
    if (step > limit.tolerated && !setup.run.steps) wanted = std::min(wanted, limit.working);
  }
  const double unit = step_of_velocity(setup, 1);
  method.lattice_velocity =
      inherited ? io::with_digits(*inherited / unit, 14) : rounded_down(wanted / unit);
  io::settle_default(setup, "method", "lattice_velocity", method.lattice_velocity);
  return inherited.value_or(step_of_velocity(setup, method.lattice_velocity));
}

std::string time_step_setting(const io::Case& setup, double wanted) {
  if (!setup.method.relaxation_time) {
    const double velocity = rounded_down(wanted / step_of_velocity(setup, 1));
    return fmt::format("method.lattice_velocity: {} (a time step of {:.3g})", velocity,
                       step_of_velocity(setup, velocity));
  }
  const double tau =
      io::with_digits(0.5 + rounded_down(wanted / step_of_relaxation(setup, 1.5)), 14);
  return fmt::format("method.relaxation_time: {} (a time step of {:.3g})", tau,
                     step_of_relaxation(setup, tau));
}

}  // namespace lbm::solver
