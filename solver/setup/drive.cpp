#include "solver/setup/drive.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "solver/setup/openings.hpp"
#include "solver/setup/time_course.hpp"

namespace lbm::solver {
namespace {

bool has_boundary(const io::Case& setup, io::Boundary::Type type) {
  return std::ranges::count(io::boundaries_of(setup), type, &io::Boundary::type) > 0;
}

void add_pressures(const io::Case& setup, double end, Drive& drive) {
  using enum io::Boundary::Type;
  // Where nothing else names a pressure, an outflow takes whatever level the fluid has.
  const bool outflows_count = has_boundary(setup, pressure);
  const int samples = samples_per_factor(setup);
  std::vector<double> reached;
  std::optional<std::pair<bool, double>> outlet;  // A steady opening before a timed one.
  for (const io::Boundary* boundary : io::boundaries_of(setup)) {
    const bool is_held = boundary->type == outflow && (outflows_count || boundary->sets_pressure);
    if (boundary->type != pressure && !is_held) continue;
    const TimeCourse course(boundary->time_factor, end, samples);
    const auto& [lowest, highest] = boundary->pressures;
    for (const double factor : {course.range().lowest, course.range().highest}) {
      reached.insert(reached.end(), {lowest * factor, highest * factor});
    }
    const std::pair start(!boundary->time_factor.is_one(), lowest * course.first());
    outlet = std::min(outlet.value_or(start), start);
  }
  if (!outlet) return;
  drive.outlet_pressure = outlet->second;
  drive.pressure_floats =
      std::ranges::all_of(io::boundaries_of(setup), [](const io::Boundary* each) {
        return each->windkessel || !each->is_open() || each->type == velocity;
      });
  if (drive.pressure_floats) {
    const auto& [lowest, highest] = setup.initial.pressures;
    if (setup.initial.sets_pressure) drive.outlet_pressure = std::midpoint(lowest, highest);
    return;
  }
  for (const double value : reached) {
    drive.pressure_difference =
        std::max(drive.pressure_difference, std::abs(value - outlet->second));
  }
}

// Poiseuille's law for each pair of walls across the longest way through. Bodies may be such walls.
void add_friction(const io::Case& setup, Drive& drive) {
  const io::Domain& domain = setup.domain;
  const auto has_wall = [&](int face) {
    return std::ranges::any_of(setup.faces[face], [](const io::Patch& patch) {
      return patch.boundary.type == io::Boundary::Type::wall;
    });
  };
  const auto is_through = [&](int axis) {
    return domain.periodic[axis] || io::has_opening(setup.faces[2 * axis]) ||
           io::has_opening(setup.faces[2 * axis + 1]);
  };
  int along = 0;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    drive.length = std::max(drive.length, domain.size[axis]);
    if (std::pair(is_through(axis), domain.size[axis]) >
        std::pair(is_through(along), domain.size[along])) {
      along = axis;
    }
  }
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const bool is_thin_slice = domain.periodic[axis] && domain.cells[axis] < 12;
    if (axis == along || is_thin_slice) continue;
    const int walls =
        setup.bodies.empty() ? (has_wall(2 * axis) ? 1 : 0) + (has_wall(2 * axis + 1) ? 1 : 0) : 2;
    drive.friction += 3 * walls * walls * setup.fluid->viscosity / std::pow(domain.size[axis], 2);
  }
  if (const std::optional<double> diameter = duct_diameter(setup)) {
    drive.friction =
        (domain.dimensions == 3 ? 32 : 12) * setup.fluid->viscosity / std::pow(*diameter, 2);
  }
}

}  // namespace

int samples_per_factor(const io::Case& setup) {
  int factors = 1 + static_cast<int>(setup.moving_bodies.size());
  for (const io::Boundary* boundary : io::boundaries_of(setup)) {
    factors += boundary->time_factor.is_one() ? 0 : 1;
  }
  return std::max(1 << 13, (1 << 18) / factors);
}

Drive drive_of(const io::Case& setup, double end) {
  using enum io::Boundary::Type;
  if (!setup.fluid) return {};
  Drive drive{.prescribed_speed = setup.initial.fastest,
              .has_inlet = has_boundary(setup, velocity),
              .has_outlet = has_boundary(setup, pressure) || has_boundary(setup, outflow)};
  const int samples = samples_per_factor(setup);
  for (const io::Boundary* boundary : io::boundaries_of(setup)) {
    if (boundary->fastest == 0) continue;
    const double peak = TimeCourse(boundary->time_factor, end, samples).peak();
    drive.prescribed_speed = std::max(drive.prescribed_speed, boundary->fastest * peak);
  }
  for (const io::Body& body : setup.moving_bodies)
    drive.prescribed_speed =
        std::max(drive.prescribed_speed, body.motion->peak_speed(end, INFINITY));
  drive.expected_speed = std::max(drive.prescribed_speed, setup.method.max_velocity.value_or(0));
  const auto& [x, y, z] = setup.fluid->largest_acceleration;
  drive.acceleration =
      std::hypot(x, y, z) * TimeCourse(setup.fluid->time_factor, end, samples).peak();
  for (const io::Face& face : setup.faces) {
    for (const io::Patch& patch : face) {
      drive.has_sliding_face |= patch.boundary.type == wall && !patch.boundary.is_resting_wall();
    }
  }
  add_pressures(setup, end, drive);
  add_friction(setup, drive);
  return drive;
}

bool has_sliding_body(const io::Case& setup) {
  return std::ranges::any_of(setup.bodies, [](const io::Body& body) {
    return body.boundary.fastest > 0 && !body.boundary.flow_rate;
  });
}

bool has_buoyancy(const io::Case& setup) {
  return std::ranges::any_of(setup.scalars,
                             [](const io::Scalar& scalar) { return scalar.buoyancy.has_value(); });
}

// The central rule is far less stable on a wall that moves.
double creeping_limit(const io::Case& setup) { return has_sliding_body(setup) ? 0.1 : 1; }

double idle_factor(const io::Boundary& boundary, const Drive& drive) {
  const auto& [lowest, highest] = boundary.pressures;
  if (boundary.type != io::Boundary::Type::pressure || lowest * highest <= 0) return 0;
  return drive.outlet_pressure.value_or(0) / lowest;
}

double settling_time(const io::Case& setup, const Drive& drive, double end, double share) {
  double latest = 0;
  const int samples = samples_per_factor(setup);
  const auto add = [&](const io::TimeFactor& factor, double idle) {
    if (factor.is_one()) return;
    // A distant end must not hide what happens early.
    for (int thousandfold = 0; thousandfold < 3; ++thousandfold) {
      const TimeCourse course(factor, end / std::pow(1000, thousandfold), samples, idle);
      latest = std::max(latest, course.settling_time(share));
    }
  };
  for (const io::Boundary* boundary : io::boundaries_of(setup)) {
    add(boundary->time_factor, idle_factor(*boundary, drive));
  }
  if (setup.fluid) add(setup.fluid->time_factor, 0);
  return latest;
}

}  // namespace lbm::solver
