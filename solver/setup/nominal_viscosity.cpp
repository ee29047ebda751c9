#include "solver/setup/nominal_viscosity.hpp"

#include <cmath>

#include "io/files/text.hpp"
#include "solver/geometry/vectors.hpp"
#include "solver/setup/openings.hpp"

namespace lbm::solver {
namespace {

double width_of_flow(const io::Case& setup) {
  const io::Domain& domain = setup.domain;
  double width = std::ranges::max(domain.size);
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    if (!domain.periodic[axis]) width = std::min(width, domain.size[axis]);
  }
  return setup.reference.length.value_or(duct_diameter(setup).value_or(width));
}

/// Over the density: what a channel's walls bear of the body force and the pressures.
double driving_stress(const io::Case& setup, double width) {
  io::Range all{INFINITY, -INFINITY};
  for (const io::Boundary* boundary : io::boundaries_of(setup)) {
    if (boundary->type != io::Boundary::Type::pressure) continue;
    all = {std::min(all.lowest, boundary->pressures.lowest),
           std::max(all.highest, boundary->pressures.highest)};
  }
  const double gradient =
      std::max(all.highest - all.lowest, 0.0) / std::ranges::max(setup.domain.size);
  return (length_of(setup.fluid->largest_acceleration) + gradient / setup.fluid->density) * width /
         2;
}

double rate_under_stress(const codegen::ShearLaw& law, double stress) {
  std::array powers{-200.0, 200.0};
  for (int halving = 0; halving < 60; ++halving) {
    const double middle = (powers[0] + powers[1]) / 2;
    powers[std::exp2(middle) * law.at(std::exp2(middle)) > stress ? 1 : 0] = middle;
  }
  return std::exp2(powers[0]);
}

}  // namespace

double nominal_viscosity(const io::Case& setup) {
  const codegen::ShearLaw& law = setup.fluid->shear_law.value();
  const double width = width_of_flow(setup);
  const double stress = driving_stress(setup, width);
  const double rate = setup.method.max_velocity ? 4 * *setup.method.max_velocity / width
                      : stress > 0              ? rate_under_stress(law, stress)
                                                : 1;
  // Six digits, so that the time step does not hang on the last bits of a power.
  return io::with_digits(law.at(rate), 6);
}

}  // namespace lbm::solver
