#include "solver/boundary/rules.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "solver/boundary/outflow.hpp"
#include "solver/boundary/scalar_rules.hpp"

namespace lbm::solver {
namespace {

using BoundaryType = io::Boundary::Type;

void take_from(Link& link, const comm::Offset& shift, int source) {
  for (int axis = 0; axis < 3; ++axis) link.shift[axis] = static_cast<std::int8_t>(shift[axis]);
  link.source = static_cast<std::uint8_t>(source);
}

// Ginzburg, Verhaeghe & d'Humieres 2008. With TRT a steady flow does not depend on the viscosity.
void interpolate_centrally(Link& link, const Crossing& crossing) {
  const double kappa = (1 - 2 * crossing.fraction) / (1 + 2 * crossing.fraction);
  link.other = kappa;
  link.back = -kappa;
  link.value *= 1 + kappa;
}

// What a surface's velocity adds to a link that meets it. Its
// momentum goes with the reference density: with the local one a cavity gains mass.
double push_of(const Problem& problem, const Surface& surface, const Crossing& crossing) {
  const int direction = crossing.direction;
  const io::Boundary& boundary = surface.boundary;
  const codegen::Lattice& lattice = problem.link_lattice();
  const codegen::Velocity& c = lattice.velocities[direction];
  const bool blows = surface.body && boundary.flow_rate &&
                     boundary.flow_rate->profile == io::FlowRate::Profile::uniform;
  double push = 0;
  for (int axis = 0; axis < lattice.dimensions; ++axis) {
    if (c[axis] == 0) continue;
    const double velocity =
        blows ? boundary.fastest * crossing.normal[axis] : boundary.velocity[axis](crossing.point);
    push -= 6 * lattice.weights[direction] * c[axis] * velocity / problem.units.velocity();
  }
  return push;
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

// Gives the link a time factor that suits both its own surface and the one behind, if there is one.
bool share_time_factor(Link& link, const std::vector<Surface>& surfaces, const Crossing& crossing) {
  const io::Boundary& near = surfaces[crossing.surface].boundary;
  const io::Boundary& far = surfaces[crossing.behind->surface].boundary;
  if (near.is_resting_wall()) {
    link.timed_surface = static_cast<std::uint16_t>(crossing.behind->surface);
    return true;
  }
  return far.is_resting_wall() || &near == &far ||
         (near.time_factor.is_one() && far.time_factor.is_one());
}

// In a gap one cell wide the link bounces back half-way, and takes the velocity that the shear
// between the two walls has there. With the wall's own it would pump fluid into the narrows.
void bridge_gap(Link& link, const Crossing& crossing, double push_behind) {
  const double width = std::max(crossing.fraction + crossing.behind->fraction, 0.5);
  link.value += (0.5 - crossing.fraction) / width * (link.value + push_behind);
}

// A flat wall through the cells' centres traps short waves, which two rates near 2 do not damp.
double least_fraction(const codegen::FlowPhysics& flow) {
  return codegen::has_two_rates(flow.collision) && flow.relaxation_time < 0.507 &&
                 flow.magic < 0.002
             ? 0.04
             : 0;
}

void interpolate(Link& link, const Problem& problem, Crossing crossing, bool can_look_behind) {
  if (!problem.has_central_walls) {
    crossing.fraction = std::max(crossing.fraction, least_fraction(*problem.physics.flow));
    interpolate_upwind(link, crossing, can_look_behind, 1);
  } else if (can_look_behind) {
    interpolate_centrally(link, crossing);
  }
}

// Where the cell behind lies beyond an opening or a slip face, that face's own rule stands in for
// it. Falling back to half-way there would put a source of mass into the corner.
void reflect(Link& link, const Problem& problem, const std::vector<Surface>& surfaces,
             const Crossing& crossing) {
  const codegen::Lattice& lattice = problem.link_lattice();
  const Surface& surface = surfaces[crossing.surface];
  link.value = push_of(problem, surface, crossing);
  take_from(link, comm::reversed(lattice.velocities[crossing.direction]), crossing.direction);
  // Interpolation would add its leak to a flow rate.
  if (surface.boundary.flow_rate || crossing.fraction == 0.5) return;
  if (crossing.behind == nullptr) {
    interpolate(link, problem, crossing, true);
    return;
  }
  const Surface& far = surfaces[crossing.behind->surface];
  const BoundaryType type = far.boundary.type;
  if (type != BoundaryType::wall && type != BoundaryType::velocity) {
    copy_across(link, lattice, *crossing.behind);
    link.own = 1;
    link.other = 0;
    // With a copy for the cell behind, the central rule extrapolates, and a fitted pressure does
    // not damp that.
    far.has_fitted_pressure() ? interpolate_upwind(link, crossing, true, 1)
                              : interpolate(link, problem, crossing, true);
  } else if ((!problem.has_central_walls && crossing.fraction > 0.5) ||
             !share_time_factor(link, surfaces, crossing)) {
    interpolate(link, problem, crossing, false);
  } else if (type == BoundaryType::wall) {
    bridge_gap(link, crossing, push_of(problem, far, *crossing.behind));
  } else {
    interpolate(link, problem, crossing, true);
    link.value += link.other * push_of(problem, far, *crossing.behind);
    link.back += std::exchange(link.other, 0);
  }
}

// The copy's density moves towards the wanted one (after Guo, Zheng & Shi, Chin. Phys. 11, 2002).
// A gain of 2 holds it on the surface; a small one only stops drift.
void steer_density(Link& link, double weight, double gain, double density_excess) {
  link.density = -gain * weight;
  link.value = gain * weight * density_excess;
}

double middle_pressure(const io::Boundary& boundary) {
  return std::midpoint(boundary.pressures.lowest, boundary.pressures.highest);
}

/// Before the time factor. What is the same all over a timed surface comes with timed_density.
double wanted_density(const Units& units, const io::Boundary& boundary, const io::Vector3& point) {
  if (boundary.windkessel) return 0;
  const double pressure = boundary.pressure(point);
  return boundary.time_factor.is_one() ? units.density_excess(pressure)
                                       : (pressure - middle_pressure(boundary)) / units.pressure();
}

// The link straight across the face carries the wave's change for all of the cell's links.
void let_sound_out(Link& link, const codegen::Lattice& lattice, const Crossing& crossing,
                   double echo) {
  if (crossing.direction > 2 * lattice.dimensions || crossing.behind != nullptr) return;
  link.back = 1;
  link.own = echo / (6 * lattice.weights[crossing.direction]);
  link.other = -link.own;
  take_from(link, comm::reversed(lattice.velocities[crossing.direction]), crossing.direction);
}

Link flow_rule(Link link, const Problem& problem, const std::vector<Surface>& surfaces,
               const Crossing& crossing) {
  const codegen::Lattice& lattice = problem.link_lattice();
  const Surface& surface = surfaces[crossing.surface];
  const io::Boundary& boundary = surface.boundary;
  link.timed_surface = link.surface;
  const double weight = lattice.weights[crossing.direction];
  link.direction = static_cast<std::uint8_t>(crossing.direction);
  switch (boundary.type) {
    case BoundaryType::wall:
    case BoundaryType::velocity:
      reflect(link, problem, surfaces, crossing);
      break;
    case BoundaryType::slip:
      copy_across(link, lattice, crossing);
      break;
    case BoundaryType::pressure:
      link.is_fitted = surface.has_fitted_pressure();
      if (link.is_fitted) break;
      copy_across(link, lattice, crossing);
      if (boundary.is_total)
        link.inward = static_cast<std::uint8_t>(
            lattice.index_of(comm::step_towards(surface.face.value() ^ 1)));
      steer_density(link, weight, 2, wanted_density(problem.units, boundary, crossing.point));
      break;
    case BoundaryType::outflow: {
      const Outflow outflow = outflow_of(problem, surface.face.value(), boundary);
      copy_across(link, lattice, crossing);
      let_sound_out(link, lattice, crossing, outflow.echo);
      steer_density(link, weight, outflow.pull, outflow.density);
      break;
    }
  }
  return link;
}

}  // namespace

// Bouzidi, Firdaouss & Lallemand, Phys. Fluids 13, 2001. With `sign` -1 it is the anti-bounce-back
// of Li, Mei & Klausner, J. Comput. Phys. 237, 2013. A near wall in a gap one cell wide has nothing
// to interpolate from, and is taken as half-way.
void interpolate_upwind(Link& link, const Crossing& crossing, bool can_look_behind, double sign) {
  const double twice = 2 * crossing.fraction;
  link.own = sign;
  if (twice > 1) {
    link.own = sign / twice;
    link.back = 1 - 1 / twice;
    link.value /= twice;
  } else if (can_look_behind) {
    link.own = sign * twice;
    link.other = sign * (1 - twice);
  }
}

double timed_density(const Units& units, const io::Boundary& boundary, double time) {
  if (boundary.type != BoundaryType::pressure || boundary.time_factor.is_one()) return 0;
  return units.density_excess(middle_pressure(boundary) * boundary.time_factor(time));
}

FittedLink fitted_link(const Problem& problem, const Surface& surface, const Crossing& crossing) {
  const io::Vector3 normal =
      surface.face ? vector_of(comm::step_towards(*surface.face ^ 1)) : crossing.normal;
  const io::Vector3 c = vector_of(problem.link_lattice().velocities[crossing.direction]);
  return {crossing.cell,    crossing.direction,
          crossing.surface, (0.5 - crossing.fraction) * inner(c, normal),
          normal,           wanted_density(problem.units, surface.boundary, crossing.point)};
}

void add_rules(const Problem& problem, const std::vector<Surface>& surfaces,
               const Crossing& crossing, std::vector<Link>& links,
               std::vector<ContactEnd>& contacts) {
  const Surface& surface = surfaces[crossing.surface];
  Link link{.cell = crossing.cell, .surface = static_cast<std::uint16_t>(crossing.surface)};
  link.is_modelled = surface.boundary.has_wall_model;
  if (problem.physics.flow) {
    if (!surface.face || !surface.boundary.holds_fluid_still()) {
      Link rule = flow_rule(link, problem, surfaces, crossing);
      // What a moving wall drags through its edge leaves by the outlet, and counts in that one's
      // flow rate.
      if (crossing.opening && !surface.boundary.is_open()) {
        rule.surface = static_cast<std::uint16_t>(*crossing.opening);
      }
      if (!surface.face || !rule.only_bounces()) links.push_back(rule);
    }
    ++link.lattice;
  }
  if (problem.physics.scalars.empty()) return;
  const int direction = codegen::scalar_lattice(problem.physics.dimensions)
                            .index_of(problem.link_lattice().velocities[crossing.direction]);
  if (direction < 0) return;
  link.direction = static_cast<std::uint8_t>(direction);
  for (std::size_t scalar = 0; scalar < problem.physics.scalars.size(); ++scalar, ++link.lattice) {
    Link rule = link;
    rule.is_contact = surface.body && problem.setup.bodies[*surface.body].scalars.contains(scalar);
    if (rule.is_contact) {
      contacts.push_back(contact_end(link, problem, crossing, scalar));
    } else {
      rule = scalar_rule(link, problem, surface, crossing, scalar);
    }
    if (!rule.only_bounces()) links.push_back(rule);
  }
}

}  // namespace lbm::solver
