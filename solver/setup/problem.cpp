#include "solver/setup/problem.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

#include "comm/failure.hpp"
#include "solver/setup/scalar_range.hpp"

namespace lbm::solver {
namespace {

std::vector<codegen::Sponge> sponges_of(const io::Case& setup) {
  std::vector<codegen::Sponge> sponges;
  for (int face = 0; face < 6; ++face) {
    double thickness = 0;
    for (const io::Patch& patch : setup.faces[face]) {
      thickness = std::max(thickness, patch.boundary.sponge);
    }
    if (thickness == 0) continue;
    const double cells = std::max(1.0, std::round(thickness / setup.domain.spacing));
    const double crossing_steps = cells * std::sqrt(3.0);
    // Sound that goes in and comes back is damped by e^-5, and the means are far slower than it.
    sponges.push_back({.face = face,
                       .thickness = static_cast<std::int64_t>(cells),
                       .strength = std::min(7.5 / crossing_steps, 0.25),
                       .memory = 1 / (20 * crossing_steps)});
  }
  return sponges;
}

codegen::FlowPhysics flow_of(const io::Case& setup, const Units& units) {
  const io::Method& method = setup.method;
  codegen::FlowPhysics flow{method.lattice, method.collision};
  flow.relaxation_time =
      method.relaxation_time.value_or(0.5 + 3 * setup.fluid->viscosity / units.diffusivity());
  for (int axis = 0; axis < 3; ++axis) {
    flow.acceleration[axis] = setup.fluid->acceleration[axis]({}) / units.acceleration();
  }
  if (method.turbulence) {
    flow.smagorinsky = method.turbulence->constant;
    flow.turbulent_prandtl = method.turbulence->prandtl;
  }
  if (method.max_velocity) flow.speed = *method.max_velocity / units.velocity();
  flow.sponges = sponges_of(setup);
  return flow;
}

codegen::ScalarPhysics scalar_of(const io::Case& setup, const Units& units, std::size_t index) {
  const io::Scalar& scalar = setup.scalars[index];
  const ScalarRange range = estimate_range(setup, index);
  const double cs2 = codegen::scalar_lattice(units.dimensions).sound_speed_squared;
  codegen::ScalarPhysics held{
      .relaxation_time = 0.5 + scalar.diffusivity / units.diffusivity() / cs2,
      .offset = range.typical,
      .scale = std::exp2(std::ceil(std::log2(range.spread))),
      .source_varies = !scalar.source.is_constant()};
  if (!held.source_varies) held.source = scalar.source({}) * units.time / held.scale;
  if (const std::optional<io::Buoyancy>& buoyancy = scalar.buoyancy) {
    held.neutral = (buoyancy->reference - held.offset) / held.scale;
    for (int axis = 0; axis < 3; ++axis) {
      held.buoyancy[axis] =
          -buoyancy->gravity[axis] * buoyancy->expansion * held.scale / units.acceleration();
    }
  }
  return held;
}

comm::Decomposition decompose(const io::Case& setup, int ranks) {
  const io::Domain& domain = setup.domain;
  if (domain.decomposition) {
    const comm::Decomposition given{domain.cells, *domain.decomposition, domain.periodic};
    if (given.rank_count() == ranks) return given;
    throw InputError(fmt::format(
        "{}: it makes {} blocks, but the run has {} {}. Start it with {} ranks, or remove the key "
        "to have the cut chosen",
        setup.place_of("domain.decomposition"), given.rank_count(), ranks,
        ranks == 1 ? "rank" : "ranks", given.rank_count()));
  }
  if (const auto chosen = comm::choose_decomposition(domain.cells, domain.periodic, ranks)) {
    return *chosen;
  }
  throw InputError(fmt::format(
      "{}: {} cells cannot be cut into {} blocks. Use fewer ranks or more cells",
      setup.place_of("domain.cells"),
      fmt::join(domain.cells.begin(), domain.cells.begin() + domain.dimensions, " x "), ranks));
}

std::int64_t last_step_of(const io::Case& setup, const Units& units) {
  if (setup.run.steps) return *setup.run.steps;
  // A time that is a whole number of steps but for rounding does not take one more.
  const double steps = std::ceil(setup.run.time.value() / units.time * (1 - 1e-12));
  if (steps < 1e15) return static_cast<std::int64_t>(steps);
  throw InputError(
      fmt::format("{}: that is {:.3g} steps of {:.3g}. Shorten it, or lengthen the time step",
                  setup.place_of("run.time"), steps, units.time));
}

}  // namespace

Problem make_problem(io::Case setup, int ranks) {
  const Units units = units_of(setup);
  codegen::Physics physics{.dimensions = units.dimensions};
  if (setup.fluid) physics.flow = flow_of(setup, units);
  for (std::size_t i = 0; i < setup.scalars.size(); ++i) {
    physics.scalars.push_back(scalar_of(setup, units, i));
  }
  const comm::Decomposition decomposition = decompose(setup, ranks);
  const std::int64_t last_step = last_step_of(setup, units);
  return {std::move(setup), units, std::move(physics), decomposition, last_step};
}

}  // namespace lbm::solver
