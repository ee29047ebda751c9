// A body's `motion`, and what cannot go with one.

#include <algorithm>
#include <cmath>
#include <numbers>

#include "io/case/reader/sections.hpp"
#include "io/files/text.hpp"

namespace lbm::io::sections {
namespace {

void refuse_what_cannot_move(const Entry& entry, const Body& body) {
  const Entry boundary = entry.section("boundary");
  if (body.invert) {
    entry.find("motion")->fail(
        "an inverted body is the fluid's container, and stays in its place; give it "
        "boundary.velocity if it only slides, or move a hollow body");
  }
  if (!body.boundary.is_resting_wall())
    boundary.fail(
        "a body with a motion is a wall that moves with it; remove its type and velocity");
  if (body.boundary.has_wall_model)
    boundary.find("wall_model")->fail("a body with a motion has no wall model; remove this key");
  if (body.staircase && !std::holds_alternative<VoxelFile>(body.shape))
    entry.find("surface")->fail("a body with a motion has no staircase; remove this key");
  if (body.conducts()) {
    entry.find("scalars")->fail(
        "a body with a motion cannot conduct; give it a value under boundary.scalars, or nothing "
        "to insulate it");
  }
  for (const ScalarCondition& condition : body.boundary.scalars) {
    using enum ScalarCondition::Kind;
    if (condition.kind == natural || (condition.kind == flux && condition.amount.is_zero()) ||
        (condition.kind == value && condition.amount.is_constant()))
      continue;
    boundary.find("scalars")->fail(
        "a body with a motion takes one value all over; give {value: NUMBER}, or nothing to "
        "insulate it");
  }
}

void read_turning(const Entry& entry, const Entry& rate, const Body& body, Motion& motion) {
  motion.turning = read_time_factor(rate);
  (*motion.turning)(0);  // A speed without bound would make the time step next to nothing.
  if (rate.key() == "rpm") motion.turning_unit = 2 * std::numbers::pi / 60;
  const auto* rod = std::get_if<Cylinder>(&body.shape);
  if (entry.reading().dimensions == 3)
    entry.need("axis", "give x, y, z or a vector along it; the turn is right-handed about it");
  const Entry axis = entry.get("axis", "z");
  motion.axis = read_direction(axis);
  if (entry.reading().dimensions == 2 && std::abs(motion.axis[2]) != 1)
    axis.fail("a body in 2D turns in its plane; use z");
  if (motion.center) return;
  if (const auto* ball = std::get_if<Sphere>(&body.shape)) {
    motion.center = ball->center;
  } else if (const auto* box = std::get_if<Cuboid>(&body.shape)) {
    motion.center.emplace();
    std::ranges::transform(box->min, box->max, motion.center->begin(),
                           [](double low, double high) { return (low + high) / 2; });
  } else if (rod != nullptr) {
    motion.center = rod->center;
  } else {
    entry.need("center", "give a point on the axis");
  }
}

TimeFactor read_displacement(const Entry& entry, double least_shift) {
  TimeFactor path = read_time_factor(entry);
  const auto gone = [&](double time) { return std::abs(path(time) - path(0)); };
  double time = 0x1p-50;
  while (time < 1e-3 && gone(time) < least_shift) time *= 2;
  // Such a speed would make the time step next to nothing.
  if (gone(time) >= least_shift && gone(16 * time) < 10 * gone(time) &&
      gone(2 * time) < 1.8 * gone(time))
    entry.fail("starts with a jump, or at a speed without bound; let it start gently");
  return path;
}

Motion read_prescribed(const Entry& entry, const Body& body, const Domain& domain) {
  entry.refuse("density", "only a body with free: true has one");
  Motion motion{.least_shift = 1e-9 * std::ranges::max(domain.size)};
  if (const auto center = entry.find("center")) motion.center = center->vector();
  const auto rate = entry.one_of({"rpm", "angular_velocity"});
  const auto displacement = entry.find("displacement");
  if (!rate && !displacement)
    entry.fail("does not say how; give rpm, angular_velocity, displacement or free: true");
  if (rate) read_turning(entry, *rate, body, motion);
  entry.refuse_rest("no rpm or angular_velocity is given");
  auto* next = motion.displacement.begin();
  for (const Entry& along : displacement ? displacement->components() : std::vector<Entry>{})
    *next++ = read_displacement(along, motion.least_shift);
  return motion;
}

/// That at which a ball or a disc of this size settles (Schiller & Naumann 1933; White 1991),
/// unless the domain is too short for it.
double settling_speed(const Case& setup, double diameter, double density) {
  const Fluid& fluid = *setup.fluid;
  const double ratio = density / fluid.density;
  const double weight =
      std::abs(ratio - 1) * std::hypot(fluid.gravity[0], fluid.gravity[1], fluid.gravity[2]);
  if (weight == 0 || diameter == 0) return 0;
  const auto drag_at = [&](double speed) {
    const double reynolds = speed * diameter / std::max(fluid.viscosity, 1e-100);
    const double factor =
        setup.domain.dimensions == 2
            ? 2 / std::numbers::pi * (1 + 10 * std::pow(reynolds, -2.0 / 3))
            : 0.75 * std::max(24 / reynolds * (1 + 0.15 * std::pow(reynolds, 0.687)), 0.44);
    return factor * speed * speed / diameter;
  };
  double speed = std::sqrt(2 * weight / (ratio + 0.5) * std::ranges::max(setup.domain.size));
  while (drag_at(speed) > weight) speed *= 0.98;
  return with_digits(speed, 2);
}

}  // namespace

void read_motion(const Entry& entry, const Case& setup, Body& body) {
  if (!setup.fluid) entry.refuse("motion", without_fluid);
  const auto section = entry.find("motion");
  if (!section || section->is_off()) return;
  if (section->is_scalar())
    section->fail(
        "say how, as in {rpm: 60}, {displacement: [0.1 * t, ...]} or {free: true, density: 1200}");
  if (section->node().find("velocity") != nullptr)
    section->find("velocity")->fail("give the path instead, such as displacement: [0.1 * t, ...]");
  section->allow({"center", "axis", "rpm", "angular_velocity", "displacement", "free", "density"});
  refuse_what_cannot_move(entry, body);
  if (const auto free = section->find("free"); !free || !free->flag()) {
    body.motion = read_prescribed(*section, body, setup.domain);
    return;
  }
  body.motion = {
      .density =
          section->need("density", "give the body's, in the unit of fluid.density").positive()};
  section->refuse_rest("the body is free");
}

void find_motion_speed(const Case& setup, std::span<const Vector3> surface, Motion& motion) {
  const Domain& domain = setup.domain;
  double volume = 1;
  for (int axis = 0; axis < domain.dimensions && !surface.empty(); ++axis) {
    const auto [low, high] =
        std::ranges::minmax(surface, {}, [&](const Vector3& point) { return point[axis]; });
    motion.extent[axis] = high[axis] - low[axis];
    volume *= motion.extent[axis];
  }
  if (motion.is_free()) {
    motion.fastest =
        settling_speed(setup, std::pow(volume, 1.0 / domain.dimensions), *motion.density);
    return;
  }
  for (const Vector3& point : motion.turning ? surface : surface.first(0)) {
    double squared = 0;
    double along = 0;
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      const double offset = point[axis] - motion.center.value()[axis];
      squared += offset * offset;
      along += offset * motion.axis[axis];
    }
    motion.radius = std::max(motion.radius, std::sqrt(std::max(squared - along * along, 0.0)));
  }
  motion.fastest =
      motion.peak_speed(INFINITY, Motion::foreseen_path * std::ranges::max(domain.size));
}

}  // namespace lbm::io::sections
