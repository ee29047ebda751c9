// Spheres, cylinders and boxes, each as the common part of at most one round and three flat limits.
#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "solver/geometry/parallel.hpp"
#include "solver/geometry/shape.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

using io::Vector3;

constexpr double no_limit = std::numeric_limits<double>::infinity();

/// In cells: a little more than the longest link.
constexpr double link_reach = 1.8;

/// The part of a line that is inside, with the outward normals at its ends.
struct Chord {
  double enter = -no_limit;
  double leave = no_limit;
  Vector3 enter_normal{};
  Vector3 leave_normal{};

  void narrow(const Chord& other) {
    if (other.enter > enter) enter = other.enter, enter_normal = other.enter_normal;
    if (other.leave < leave) leave = other.leave, leave_normal = other.leave_normal;
  }
};

constexpr Chord no_chord{no_limit, -no_limit};

/// A ball, or with an axis an endless rod.
struct Round {
  Vector3 centre{};
  double radius = 0;
  Vector3 axis{};

  Vector3 across(const Vector3& vector) const {
    return stepped(vector, -inner(vector, axis), axis);
  }

  double distance(const Vector3& point) const {
    const Vector3 offset = across(stepped(point, -1, centre));
    return std::sqrt(inner(offset, offset)) - radius;
  }

  Chord chord(const Vector3& point, const Vector3& step) const {
    const Vector3 offset = across(stepped(point, -1, centre));
    const Vector3 drift = across(step);
    const double speed_squared = inner(drift, drift);
    if (speed_squared < 1e-24) return distance(point) < 0 ? Chord{} : no_chord;
    const double nearest = -inner(offset, drift) / speed_squared;
    const Vector3 miss = stepped(offset, nearest, drift);
    const double half_squared = (radius * radius - inner(miss, miss)) / speed_squared;
    if (half_squared < 0) return no_chord;
    const double half = std::sqrt(half_squared);
    return {nearest - half, nearest + half, stepped(miss, -half, drift),
            stepped(miss, half, drift)};
  }
};

/// The space between two parallel planes.
struct Slab {
  Vector3 normal{};
  double low = 0;
  double high = 0;

  double distance(const Vector3& point) const {
    const double height = inner(point, normal);
    return std::max(low - height, height - high);
  }

  Chord chord(const Vector3& point, const Vector3& step) const {
    const double rate = inner(step, normal);
    if (rate == 0) return distance(point) < 0 ? Chord{} : no_chord;
    const double height = inner(point, normal);
    const Vector3 down = stepped({}, -1, normal);
    if (rate > 0) return {(low - height) / rate, (high - height) / rate, down, normal};
    return {(high - height) / rate, (low - height) / rate, normal, down};
  }
};

struct Convex {
  std::optional<Round> round;
  std::vector<Slab> slabs;

  /// Negative inside, and never farther from zero than the true distance.
  double distance(const Vector3& point) const {
    double result = round ? round->distance(point) : -no_limit;
    for (const Slab& slab : slabs) result = std::max(result, slab.distance(point));
    return result;
  }

  std::optional<LinkCut> cut(const Vector3& point, const Vector3& step) const {
    Chord chord = round ? round->chord(point, step) : Chord{};
    for (const Slab& slab : slabs) chord.narrow(slab.chord(point, step));
    const bool enters = chord.enter >= 0 && chord.enter <= 1;
    const bool leaves = chord.leave >= 0 && chord.leave <= 1;
    if (chord.enter > chord.leave || (!enters && !leaves)) return std::nullopt;
    const SurfaceHit in{chord.enter, unit_normal(enters ? chord.enter_normal : step)};
    const SurfaceHit out{chord.leave, unit_normal(leaves ? chord.leave_normal : step)};
    const LinkCut result{0, enters ? in : out, leaves ? out : in};
    if (enters && leaves && result.only_touches()) return std::nullopt;
    return result;
  }

  /// From inside, each limit has a foot. From outside there is one, and as the limits are at right
  /// angles, it is reached by moving onto one after another.
  void offer_feet(std::size_t index, const Vector3& point, const OfferFoot& offer) const {
    Vector3 outer_foot = point;
    Vector3 outer_normal{};
    const auto meet = [&](double gap, const Vector3& outward) {
      if (distance(point) <= 0) offer(index, stepped(point, -gap, outward), outward);
      if (gap <= 0) return;
      outer_foot = stepped(outer_foot, -gap, outward);
      outer_normal = stepped(outer_normal, gap, outward);
    };
    if (round) {
      const Vector3 offset = round->across(stepped(point, -1, round->centre));
      if (const double length = length_of(offset); length > 0) {
        meet(length - round->radius, stepped({}, 1 / length, offset));
      }
    }
    for (const Slab& slab : slabs) {
      meet(inner(point, slab.normal) - slab.high, slab.normal);
      meet(slab.low - inner(point, slab.normal), stepped({}, -1, slab.normal));
    }
    if (distance(point) > 0) offer(index, outer_foot, outer_normal);
  }

  /// Calls visit(point, distance, count) for runs of cells along x that lie on one side of the
  /// surface. A cell within a link's length of it is a run of its own.
  template <typename Visit>
  void for_each_run(const comm::Box& box, Visit&& visit) const {
    comm::Box rows = box;
    rows.high[0] = std::min(box.high[0], box.low[0] + 1);
    comm::for_each_cell(rows, [&](comm::Index3 cell) {
      while (cell[0] < box.high[0]) {
        const double gap = distance(point_of(cell));
        const auto count = static_cast<std::int64_t>(std::clamp(
            std::abs(gap) - link_reach, 1.0, static_cast<double>(box.high[0] - cell[0])));
        visit(cell, gap, count);
        cell[0] += count;
      }
    });
  }

  template <typename Indices>
  static Vector3 point_of(const Indices& cell) {
    return {1.0 * cell[0], 1.0 * cell[1], 1.0 * cell[2]};
  }

  void operator()(Imprint& imprint, const codegen::Lattice& lattice) const {
    const comm::Box& region = imprint.region;
    std::vector<comm::Index3> near;
    for_each_run(region, [&](const comm::Index3& cell, double gap, std::int64_t count) {
      if (gap < 0) std::fill_n(imprint.inside.begin() + region.index_of(cell), count, 1);
      if (std::abs(gap) < link_reach) near.push_back(cell);
    });
    parallel_for(std::ssize(imprint.cuts), [&](std::int64_t pair) {
      const codegen::Velocity& velocity = lattice.velocities[2 * pair + 1];
      for (const comm::Index3& cell : near) {
        if (!region.contains(comm::moved(cell, velocity))) continue;
        if (auto found = cut(point_of(cell), point_of(velocity))) {
          found->start = region.index_of(cell);
          imprint.cuts[pair].push_back(*found);
        }
      }
    });
  }
};

/// A centre that lies on the surface is solid, whichever way its coordinates were rounded.
Shape with_surface(Shape shape, Convex convex, const io::Body& body) {
  const double skin = body.invert ? -1e-10 : 1e-10;
  if (convex.round) convex.round->radius += skin;
  for (Slab& slab : convex.slabs) {
    slab.low -= skin;
    slab.high += skin;
  }
  shape.press = convex;
  shape.find_feet = [convex](std::span<const Vector3> points, const OfferFoot& offer) {
    for (std::size_t i = 0; i < points.size(); ++i) convex.offer_feet(i, points[i], offer);
  };
  return shape;
}

/// Whether something this long meets its own periodic image, or the axis is the third of a 2D case.
bool spans_axis(double length, int axis, const io::Domain& domain) {
  return axis >= domain.dimensions ||
         (domain.periodic[axis] && length >= domain.size[axis] * (1 - 1e-12));
}

/// The stretch of an endless cylinder's axis, from its centre, that can matter to the domain.
std::array<double, 2> stretch_in_domain(const io::Cylinder& cylinder, const io::Domain& domain) {
  const double margin = cylinder.radius + 2 * domain.spacing;
  Chord chord;
  for (int axis = 0; axis < 3; ++axis) {
    if (cylinder.axis[axis] == 0) continue;
    const double size = axis < domain.dimensions ? domain.size[axis] : 0;
    Slab slab{{}, domain.origin[axis] - margin, domain.origin[axis] + size + margin};
    slab.normal[axis] = 1;
    chord.narrow(slab.chord(cylinder.center, cylinder.axis));
  }
  if (chord.enter > chord.leave) return {0, 0};
  return {chord.enter, chord.leave};
}

}  // namespace

Shape make_shape(const io::Sphere& sphere, const io::Body& body, const io::Domain& domain) {
  const Round ball{in_cells(sphere.center, domain), sphere.radius / domain.spacing};
  const Shape shape{.low = stepped(sphere.center, -sphere.radius, {1, 1, 1}),
                    .high = stepped(sphere.center, sphere.radius, {1, 1, 1}),
                    .centre = sphere.center,
                    .thick = ball.radius >= 1};
  return with_surface(shape, {ball, {}}, body);
}

Shape make_shape(const io::Cylinder& cylinder, const io::Body& body, const io::Domain& domain) {
  const auto [from, to] = cylinder.length ? std::array{-*cylinder.length / 2, *cylinder.length / 2}
                                          : stretch_in_domain(cylinder, domain);
  const Round rod{in_cells(cylinder.center, domain), cylinder.radius / domain.spacing,
                  cylinder.axis};
  Shape shape{.centre = cylinder.center,
              .thick = rod.radius >= 1 && to - from >= 2 * domain.spacing};
  const bool aligned = std::ranges::count(cylinder.axis, 0.0) == 2;
  for (int axis = 0; axis < 3; ++axis) {
    const double along = cylinder.axis[axis];
    const double bulge = cylinder.radius * std::sqrt(std::max(0.0, 1 - along * along));
    shape.low[axis] = cylinder.center[axis] + std::min(from * along, to * along) - bulge;
    shape.high[axis] = cylinder.center[axis] + std::max(from * along, to * along) + bulge;
    shape.endless[axis] = aligned && along != 0 && spans_axis(to - from, axis, domain);
  }
  Convex convex{rod, {}};
  if (shape.endless == std::array<bool, 3>{}) {
    const double middle = inner(rod.centre, rod.axis);
    convex.slabs = {{rod.axis, middle + from / domain.spacing, middle + to / domain.spacing}};
  }
  return with_surface(shape, convex, body);
}

Shape make_shape(const io::Cuboid& cuboid, const io::Body& body, const io::Domain& domain) {
  Shape shape{.low = cuboid.min, .high = cuboid.max, .thick = true};
  const Vector3 low = in_cells(cuboid.min, domain);
  const Vector3 high = in_cells(cuboid.max, domain);
  Convex convex;
  for (int axis = 0; axis < 3; ++axis) {
    shape.centre[axis] = (cuboid.min[axis] + cuboid.max[axis]) / 2;
    shape.endless[axis] = spans_axis(cuboid.max[axis] - cuboid.min[axis], axis, domain);
    if (shape.endless[axis]) continue;
    convex.slabs.push_back({{}, low[axis], high[axis]});
    convex.slabs.back().normal[axis] = 1;
    shape.thick = shape.thick && high[axis] - low[axis] >= 1;
  }
  return with_surface(shape, convex, body);
}

}  // namespace lbm::solver
