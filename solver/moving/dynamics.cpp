#include "solver/moving/dynamics.hpp"

#include <fmt/format.h>

namespace lbm::solver {
namespace {

/// A mass or a moment of inertia. The fluid answers a change of speed a step late, so a body with
/// less than the layer of cells round it would swing.
double steady_inertia(double density, double solid, double with_layer) {
  return std::max(density * solid, 1.2 * (with_layer - solid));
}

const io::Motion& motion_of(const Problem& problem, const MovingShape& shape) {
  return problem.setup.moving_bodies[shape.body].motion.value();
}

double density_ratio(const Problem& problem, const MovingShape& shape) {
  return motion_of(problem, shape).density.value() / problem.units.density;
}

io::Vector3 spin_at(const io::Motion& motion, const Units& units, double steps) {
  return stepped({}, motion.angular_velocity_at(steps * units.time) * units.time, motion.axis);
}

/// Gravity less buoyancy, and the push of the pressure that fluid.acceleration stands for.
io::Vector3 weight_of(const Problem& problem, const MovingShape& shape, const io::Vector3& position,
                      std::int64_t step) {
  const io::Fluid& fluid = *problem.setup.fluid;
  const io::Domain& grid = problem.setup.domain;
  io::Vector3 within = position;
  for (int axis = 0; axis < 3; ++axis) {
    const auto cells = static_cast<double>(grid.cells[axis]);
    if (grid.periodic[axis]) within[axis] -= cells * std::floor(within[axis] / cells);
  }
  const double factor = fluid.time_factor(static_cast<double>(step) * problem.units.time);
  io::Vector3 weight = stepped({}, density_ratio(problem, shape) - 1, fluid.gravity);
  for (int axis = 0; axis < grid.dimensions; ++axis)
    weight[axis] += factor * fluid.acceleration[axis](point_at(grid, within));
  return stepped({}, shape.inertia.volume / problem.units.acceleration(), weight);
}

// Euler's equations, in the body's own frame.
io::Vector3 next_spin_rate(const MovingShape& shape, double density, const BodyState& now,
                           const io::Vector3& torque) {
  const auto endless_axes = std::ranges::count(shape.endless, true);
  if (endless_axes > 1) return {};
  const Rotation back = now.orientation.inverse();
  const io::Vector3 spin = back.of(now.spin);
  const io::Vector3 drive =
      stepped(back.of(torque), -density, cross(spin, times(shape.inertia.tensor, spin)));
  Matrix3 inertia{};
  for (int i = 0; i < 3; ++i) {
    inertia[i] = stepped({}, density, shape.inertia.tensor[i]);
    inertia[i][i] = steady_inertia(density, shape.inertia.tensor[i][i], shape.dragged.tensor[i][i]);
  }
  io::Vector3 rate = solved(inertia, drive);
  for (int axis = 0; axis < 3; ++axis)
    rate[axis] = endless_axes == 0 || shape.endless[axis] ? rate[axis] : 0;
  return now.orientation.of(rate);
}

}  // namespace

io::Vector3 point_at(const io::Domain& grid, const io::Vector3& position) {
  return stepped(grid.origin, grid.spacing, position);
}

BodyState starting_state(const Problem& problem, const MovingShape& shape, std::int64_t step) {
  const io::Motion& motion = motion_of(problem, shape);
  const Units& units = problem.units;
  const auto now = static_cast<double>(step);
  const auto shift_at = [&](double steps) {
    return stepped({}, 1 / units.length, motion.displacement_at(steps * units.time));
  };
  const double earlier = std::max(now - 0.5, 0.0);
  return {.position = stepped(shape.centre, 1, shift_at(now)),
          .velocity = stepped({}, 1 / (now + 0.5 - earlier),
                              stepped(shift_at(now + 0.5), -1, shift_at(earlier))),
          .spin = spin_at(motion, units, now)};
}

BodyState next_prescribed(const Problem& problem, const MovingShape& shape, const BodyState& now,
                          std::int64_t step) {
  BodyState next = starting_state(problem, shape, step + 1);
  next.orientation = now.orientation.turned(
      spin_at(motion_of(problem, shape), problem.units, static_cast<double>(step) + 0.5));
  next.acceleration = stepped(next.velocity, -1, now.velocity);
  next.spin_rate = stepped(next.spin, -1, now.spin);
  return next;
}

double inert_mass(const Problem& problem, const MovingShape& shape) {
  return steady_inertia(density_ratio(problem, shape), shape.inertia.volume, shape.dragged.volume);
}

void add_model_warnings(const Problem& level, MovingShape& shape) {
  const io::Body& body = level.setup.moving_bodies[shape.body];
  const std::string place = level.setup.place_of("bodies." + body.name);
  const double acted = body.motion->is_free()
                           ? inert_mass(level, shape) / shape.inertia.volume * level.units.density
                           : 0;
  if (acted > body.motion->density.value_or(0) + 0.1 * level.units.density) {
    shape.warnings.push_back(
        fmt::format("{}: to stay stable on these cells, it has the inertia of a density of {:.2g}. "
                    "Its weight is "
                    "right, and so is a steady speed, but it gets there too slowly. Use smaller "
                    "cells if that matters.",
                    place, acted));
  }
  if (level.physics.flow->shear_law && shape.body == 0) {
    shape.warnings.push_back(
        place +
        ": a moving body's surface is placed for one viscosity, and this fluid's varies. Its "
        "forces may be 6% off with 20 cells across it, and 3% with 40. Use smaller cells, or for "
        "a round body that only spins a boundary.velocity.");
  }
  for (std::size_t scalar = 0; scalar < level.setup.scalars.size(); ++scalar) {
    const double peclet =
        level.drive.expected_speed * level.units.length / level.setup.scalars[scalar].diffusivity;
    if (!body.boundary.scalars[scalar].gives_value() || peclet <= 10) continue;
    shape.warnings.push_back(fmt::format(
        "{}: a cell's Peclet number for {} is {:.3g}, and a moving body's surface is two cells "
        "wide. Its flux may be 5% too high at 10, and 20% at 20. Use smaller cells.",
        place, level.setup.scalars[scalar].name, peclet));
    break;
  }
  const auto is_insulated = [](const io::Body& each) {
    return !std::ranges::all_of(each.boundary.scalars, &io::ScalarCondition::gives_value);
  };
  const std::vector<io::Body>& bodies = level.setup.moving_bodies;
  if (std::ranges::find_if(bodies, is_insulated) - bodies.begin() != shape.body) return;
  shape.warnings.push_back(place +
                           ": a moving body insulates only roughly, since the fluid that fills it "
                           "holds scalar too. Within a few cells of it and in its wake, a scalar "
                           "may be off by up to half of its change across the body, or since "
                           "the start; the total is kept. Use smaller cells if that matters.");
}

double contact_mass(const Problem& problem, const MovingShape& shape) {
  return std::min(inert_mass(problem, shape) + shape.inertia.volume,
                  3 * inert_mass(problem, shape));
}

BodyState next_free(const Problem& problem, const MovingShape& shape, const BodyState& now,
                    std::int64_t step, const Wrench& fluid, const Wrench& contact) {
  const double density = density_ratio(problem, shape);
  io::Vector3 force = stepped(fluid.force, contact_mass(problem, shape), contact.force);
  force = stepped(force, 1, weight_of(problem, shape, now.position, step));
  BodyState next{.acceleration = stepped({}, 1 / inert_mass(problem, shape), force),
                 .spin_rate = next_spin_rate(
                     shape, density, now,
                     stepped(fluid.torque, contact_mass(problem, shape), contact.torque))};
  next.position = stepped(stepped(now.position, 1, now.velocity), 0.5, next.acceleration);
  next.orientation = now.orientation.turned(stepped(now.spin, 0.5, next.spin_rate));
  next.velocity = stepped(now.velocity, 1, next.acceleration);
  next.spin = stepped(now.spin, 1, next.spin_rate);
  return next;
}

}  // namespace lbm::solver
