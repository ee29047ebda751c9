#include "solver/boundary/scalar_rules.hpp"

#include "solver/boundary/wall_carriage.hpp"

namespace lbm::solver {
namespace {

/// `term` is twice the weight times the value. Returns what the link gains from a unit more on the
/// surface.
double hold_value(Link& link, const codegen::Lattice& lattice, const Crossing& crossing,
                  double term) {
  const double weight = lattice.weights[link.direction];
  link.value = term;
  link.source = link.direction;
  for (int axis = 0; axis < 3; ++axis)
    link.shift[axis] = static_cast<std::int8_t>(-lattice.velocities[link.direction][axis]);
  interpolate_upwind(link, crossing, crossing.behind == nullptr, -1);
  return 2 * weight * (1 - link.back);
}

// The surface's value is unknown, and taking it out leaves a share of a fixed value's increment.
void weaken(Link& link, double share) {
  link.own = 1 + share * (link.own - 1);
  for (double* weight : {&link.other, &link.back, &link.value}) *weight *= share;
}

}  // namespace

double capacity_of(const io::Case& setup, int medium, std::size_t scalar) {
  if (medium == 0) return 1;
  const auto found = setup.bodies[medium - 1].scalars.find(scalar);
  return found == setup.bodies[medium - 1].scalars.end() ? 0 : found->second.capacity;
}

Link scalar_rule(Link link, const Problem& problem, const Surface& surface,
                 const Crossing& crossing, std::size_t scalar) {
  using Kind = io::ScalarCondition::Kind;
  const codegen::Lattice& lattice = codegen::scalar_lattice(problem.physics.dimensions);
  const codegen::ScalarPhysics& held = problem.physics.scalars[scalar];
  const io::ScalarCondition& condition = surface.boundary.scalars[scalar];
  // The links' shares add up to the true area of a staircase.
  const double share =
      std::abs(inner(vector_of(lattice.velocities[link.direction]), crossing.normal)) /
      capacity_of(problem.setup, link.medium, scalar);
  if (condition.gives_value()) {
    const double gain =
        hold_value(link, lattice, crossing,
                   2 * lattice.weights[link.direction] *
                       (condition.amount(crossing.point) - held.offset) / held.scale);
    if (condition.kind == Kind::value) return link;
    const double transfer =
        share * condition.transfer.not_negative_at(crossing.point) / problem.units.velocity();
    weaken(link, transfer / (gain + transfer));
  }
  if (surface.boundary.is_open()) {
    link.own = 0;
    link.back = 1;
  } else if (surface.leaks && !link.is_modelled && link.medium == 0) {
    link.timed_surface = link.surface;
    link.density = carried_by_wall(problem, surface.boundary, crossing, scalar);
  }
  if (condition.kind == Kind::flux)
    link.value = share * condition.amount(crossing.point) / (problem.units.velocity() * held.scale);
  return link;
}

ContactEnd contact_end(Link link, const Problem& problem, const Crossing& crossing,
                       std::size_t scalar) {
  const double gain =
      hold_value(link, codegen::scalar_lattice(problem.physics.dimensions), crossing, 0);
  const double capacity = capacity_of(problem.setup, link.medium, scalar);
  return {link.cell,          static_cast<int>(scalar), link.direction,  (1 - link.own) / gain,
          -link.other / gain, -link.back / gain,        capacity * gain, capacity};
}

}  // namespace lbm::solver
