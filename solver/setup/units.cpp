#include "solver/setup/units.hpp"

#include <algorithm>

namespace lbm::solver {

Units units_of(const io::Case& setup) {
  Units units{.dimensions = setup.domain.dimensions, .length = setup.domain.spacing};
  if (setup.fluid) units.density = setup.fluid->density;

  const io::Method& method = setup.method;
  if (!method.relaxation_time) {
    units.time = method.lattice_velocity * units.length / method.max_velocity.value();
    return units;
  }
  double diffusivity = 0;
  for (const io::Scalar& scalar : setup.scalars) {
    diffusivity = std::max(diffusivity, scalar.diffusivity);
  }
  if (setup.fluid) diffusivity = setup.fluid->viscosity;
  const codegen::Lattice& lattice = setup.fluid ? codegen::lattice_named(method.lattice)
                                                : codegen::scalar_lattice(units.dimensions);
  units.time = lattice.sound_speed_squared * (*method.relaxation_time - 0.5) * units.length *
               units.length / diffusivity;
  return units;
}

}  // namespace lbm::solver
