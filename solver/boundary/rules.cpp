#include "solver/boundary/rules.hpp"

#include <cmath>

namespace lbm::solver {
namespace {

using BoundaryType = io::Boundary::Type;

void take_from(Link& link, const comm::Offset& shift, int source) {
  for (int axis = 0; axis < 3; ++axis) link.shift[axis] = static_cast<std::int8_t>(shift[axis]);
  link.source = static_cast<std::uint8_t>(source);
}

// Bouzidi, Firdaouss & Lallemand, Phys. Fluids 13, 2001. With `sign` -1 it is the anti-bounce-back
// of Li, Mei & Klausner, J. Comput. Phys. 237, 2013. A near wall in a gap one cell wide has nothing
// to interpolate from, and is taken as half-way.
void interpolate_upwind(Link& link, const Crossing& crossing, double sign) {
  const double twice = 2 * crossing.fraction;
  link.own = sign;
  if (twice > 1) {
    link.own = sign / twice;
    link.back = 1 - 1 / twice;
    link.value /= twice;
  } else if (crossing.has_cell_behind) {
    link.own = sign * twice;
    link.other = sign * (1 - twice);
  }
}

// Ginzburg, Verhaeghe & d'Humieres 2008. With TRT a steady flow does not depend on the viscosity.
void interpolate_centrally(Link& link, const Crossing& crossing) {
  if (!crossing.has_cell_behind) return;
  const double kappa = (1 - 2 * crossing.fraction) / (1 + 2 * crossing.fraction);
  link.other = kappa;
  link.back = -kappa;
  link.value *= 1 + kappa;
}

// The surface's momentum goes with the reference density: with the local one a cavity gains mass.
void reflect(Link& link, const Problem& problem, const io::Boundary& boundary,
             const Crossing& crossing) {
  const codegen::Lattice& lattice = problem.link_lattice();
  const codegen::Velocity& c = lattice.velocities[crossing.direction];
  for (int axis = 0; axis < lattice.dimensions; ++axis) {
    if (c[axis] == 0) continue;
    link.value -= 6 * lattice.weights[crossing.direction] * c[axis] *
                  boundary.velocity[axis](crossing.point) / problem.units.velocity();
  }
  take_from(link, comm::reversed(c), crossing.direction);
  if (problem.physics.flow->collision == "trt") {
    interpolate_centrally(link, crossing);
  } else {
    interpolate_upwind(link, crossing, 1);
  }
}

// The cell beyond the surface is a copy of the one before it, mirrored by slip faces.
void copy_across(Link& link, const codegen::Lattice& lattice, const Crossing& crossing) {
  codegen::Velocity source = comm::reversed(lattice.velocities[crossing.direction]);
  for (int axis = 0; axis < 3; ++axis) {
    if (crossing.mirrored[axis]) source[axis] = -source[axis];
  }
  link.own = 0;
  link.other = 1;
  take_from(link, crossing.along_surface, lattice.index_of(source));
}

// The copy's density moves towards the wanted one (after Guo, Zheng & Shi, Chin. Phys. 11, 2002).
// A gain of 2 holds it on the surface; a small one only stops drift, and lets sound out.
void steer_density(Link& link, double weight, double gain, double density_excess) {
  link.density = -gain * weight;
  link.value = gain * weight * density_excess;
}

Link flow_rule(Link link, const Problem& problem, const Surface& surface,
               const Crossing& crossing) {
  const codegen::Lattice& lattice = problem.link_lattice();
  const io::Boundary& boundary = surface.boundary;
  const double weight = lattice.weights[crossing.direction];
  link.direction = static_cast<std::uint8_t>(crossing.direction);
  switch (boundary.type) {
    case BoundaryType::wall:
    case BoundaryType::velocity:
      reflect(link, problem, boundary, crossing);
      break;
    case BoundaryType::slip:
      copy_across(link, lattice, crossing);
      break;
    case BoundaryType::pressure:
      copy_across(link, lattice, crossing);
      steer_density(link, weight, 2, boundary.pressure(crossing.point) / problem.units.pressure());
      break;
    case BoundaryType::outflow:
      copy_across(link, lattice, crossing);
      steer_density(link, weight,
                    2.0 / static_cast<double>(problem.setup.domain.cells[surface.face.value() / 2]),
                    0);
      break;
  }
  return link;
}

Link scalar_rule(Link link, const Problem& problem, const Surface& surface,
                 const Crossing& crossing, std::size_t scalar) {
  const codegen::Lattice& lattice = codegen::scalar_lattice(problem.physics.dimensions);
  const codegen::Velocity& c = lattice.velocities[link.direction];
  const codegen::ScalarPhysics& held = problem.physics.scalars[scalar];
  const io::ScalarCondition& condition = surface.boundary.scalars[scalar];
  if (condition.kind == io::ScalarCondition::Kind::value) {
    link.value = 2 * lattice.weights[link.direction] *
                 (condition.amount(crossing.point) - held.offset) / held.scale;
    take_from(link, comm::reversed(c), link.direction);
    interpolate_upwind(link, crossing, -1);
    return link;
  }
  if (surface.boundary.is_open()) {
    link.own = 0;
    link.back = 1;
  }
  if (condition.kind == io::ScalarCondition::Kind::flux) {
    // The links' shares add up to the true area of a staircase.
    double share = 0;
    for (int axis = 0; axis < 3; ++axis) share += std::abs(c[axis] * crossing.normal[axis]);
    link.value = share * condition.amount(crossing.point) / (problem.units.velocity() * held.scale);
  }
  return link;
}

}  // namespace

void add_rules(const Problem& problem, const std::vector<Surface>& surfaces,
               const Crossing& crossing, std::vector<Link>& links) {
  const Surface& surface = surfaces[crossing.surface];
  Link link{.cell = crossing.cell, .surface = static_cast<std::uint16_t>(crossing.surface)};
  if (problem.physics.flow) {
    if (surface.body || !surface.boundary.is_resting_wall()) {
      Link rule = flow_rule(link, problem, surface, crossing);
      // What a moving wall drags through its edge leaves by the outlet, and counts in that one's
      // flow rate. A link has its surface's time factor, so neither may have one.
      if (crossing.opening && !surface.boundary.is_open() &&
          surface.boundary.time_factor.is_one() &&
          surfaces[*crossing.opening].boundary.time_factor.is_one()) {
        rule.surface = static_cast<std::uint16_t>(*crossing.opening);
      }
      if (surface.body || !rule.only_bounces()) links.push_back(rule);
    }
    ++link.lattice;
  }
  if (problem.physics.scalars.empty()) return;
  const int direction = codegen::scalar_lattice(problem.physics.dimensions)
                            .index_of(problem.link_lattice().velocities[crossing.direction]);
  if (direction < 0) return;
  link.direction = static_cast<std::uint8_t>(direction);
  for (std::size_t scalar = 0; scalar < problem.physics.scalars.size(); ++scalar, ++link.lattice) {
    const Link rule = scalar_rule(link, problem, surface, crossing, scalar);
    if (!rule.only_bounces()) links.push_back(rule);
  }
}

}  // namespace lbm::solver
