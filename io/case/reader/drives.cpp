#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

#include "io/case/reader/sections.hpp"
#include "io/geometry/mesh_file.hpp"
#include "io/geometry/placement.hpp"
#include "io/geometry/voxels/voxel_image.hpp"

namespace lbm::io::sections {
namespace {

using PointVisitor = std::function<void(const Vector3&)>;
using Sampler = std::function<void(const PointVisitor&)>;

/// A regular grid, which meets the peaks of simple profiles exactly, and then an irregular one,
/// which a short wave cannot slip through (the R3 sequence of Roberts 2018).
void sample_box(const Cuboid& box, const PointVisitor& visit) {
  int extended = 0;
  for (int axis = 0; axis < 3; ++axis) extended += box.max[axis] > box.min[axis] ? 1 : 0;
  const std::int64_t intervals = extended == 3 ? 32 : extended == 2 ? 128 : 2048;
  const auto visit_share = [&](const Vector3& share) {
    visit({std::lerp(box.min[0], box.max[0], share[0]), std::lerp(box.min[1], box.max[1], share[1]),
           std::lerp(box.min[2], box.max[2], share[2])});
  };
  comm::Box grid;
  for (int axis = 0; axis < 3; ++axis) {
    grid.high[axis] = box.max[axis] > box.min[axis] ? intervals + 1 : 1;
  }
  const auto share = [&](std::int64_t i) {
    return static_cast<double>(i) / static_cast<double>(intervals);
  };
  comm::for_each_cell(grid, [&](const comm::Index3& node) {
    visit_share({share(node[0]), share(node[1]), share(node[2])});
  });
  for (int i = 1; i <= 2048; ++i) {
    visit_share({std::fmod(i * 0.8191725133961644, 1), std::fmod(i * 0.6710436067037892, 1),
                 std::fmod(i * 0.5497004779019703, 1)});
  }
}

Cuboid bounds_of_domain(const Domain& domain) {
  Cuboid box{domain.origin, domain.origin};
  for (int axis = 0; axis < domain.dimensions; ++axis) box.max[axis] += domain.size[axis];
  return box;
}

Cuboid side_of(Cuboid box, int face) {
  const int axis = face / 2;
  box.min[axis] = box.max[axis] = face % 2 == 0 ? box.min[axis] : box.max[axis];
  return box;
}

Vector3 shifted_along(Vector3 point, const Vector3& direction, double distance) {
  for (int axis = 0; axis < 3; ++axis) point[axis] += distance * direction[axis];
  return point;
}

double height_along(const Vector3& direction, const Vector3& from, const Vector3& to) {
  double sum = 0;
  for (int axis = 0; axis < 3; ++axis) sum += direction[axis] * (to[axis] - from[axis]);
  return sum;
}

void sample_ring(const Vector3& center, const Vector3& axis, double radius,
                 const PointVisitor& visit) {
  // Two unit vectors across the axis (Duff et al. 2017).
  const double sign = std::copysign(1.0, axis[2]);
  const double a = -1 / (sign + axis[2]);
  const double b = axis[0] * axis[1] * a;
  const Vector3 first{1 + sign * axis[0] * axis[0] * a, sign * b, -sign * axis[0]};
  const Vector3 second{b, sign + axis[1] * axis[1] * a, -axis[1]};
  constexpr int points = 128;
  for (int i = 0; i < points; ++i) {
    const double angle = 2 * std::numbers::pi * i / points;
    visit(shifted_along(shifted_along(center, first, radius * std::cos(angle)), second,
                        radius * std::sin(angle)));
  }
}

void sample_cylinder(const Cylinder& cylinder, const Domain& domain, const PointVisitor& visit) {
  const Vector3& axis = cylinder.axis;
  double middle = 0;
  double length = cylinder.length.value_or(0);
  if (!cylinder.length) {
    middle = height_along(axis, cylinder.center, shifted_along(domain.origin, domain.size, 0.5));
    for (int i = 0; i < domain.dimensions; ++i) length += std::abs(axis[i]) * domain.size[i];
  }
  const int rings = length > 0 ? 16 : 0;
  for (int i = -rings; i <= rings; ++i) {
    sample_ring(shifted_along(cylinder.center, axis, middle + length * i / 32), axis,
                cylinder.radius, visit);
  }
  for (int i = 0; cylinder.length && i < rings; ++i) {
    for (const double end : {-length / 2, length / 2}) {
      sample_ring(shifted_along(cylinder.center, axis, end), axis, cylinder.radius * i / rings,
                  visit);
    }
  }
}

/// A grid on each triangle, since a few large ones may span a whole inlet.
void sample_mesh(const MeshFile& file, int dimensions, const PointVisitor& visit) {
  std::vector<StlVertex> corners;
  for (const StlTriangle& triangle : read_mesh(file.file)) {
    corners.insert(corners.end(), triangle.begin(), triangle.end());
  }
  const std::vector<Vector3> points = placed_vertices(corners, file);
  int parts = 64;
  while (parts > 1 && points.size() * parts * parts > 1 << 20) parts /= 2;
  for (std::size_t first = 0; first < points.size(); first += 3) {
    for (int i = 0; i <= parts; ++i) {
      for (int j = 0; i + j <= parts; ++j) {
        Vector3 point = shifted_along({}, points[first], 1.0 * (parts - i - j) / parts);
        point = shifted_along(point, points[first + 1], 1.0 * i / parts);
        point = shifted_along(point, points[first + 2], 1.0 * j / parts);
        if (dimensions == 2) point[2] = 0;
        visit(point);
      }
    }
  }
}

Cuboid bounds_of_image(const VoxelFile& voxels, const Domain& domain) {
  Cuboid box{voxels.origin, voxels.origin};
  try {
    const comm::Index3 cells = open_voxel_image(voxels)->header().cells;
    for (int axis = 0; axis < domain.dimensions; ++axis)
      box.max[axis] += static_cast<double>(cells[axis]) * voxels.spacing[axis];
  } catch (const InputError&) {
    return bounds_of_domain(domain);  // The voxeliser refuses the file, and gives the reason.
  }
  return box;
}

/// The surface of a voxel image is not known yet, so the whole domain stands in for it.
void sample_surface(const Body& body, const Domain& domain, const PointVisitor& visit) {
  if (const auto* sphere = std::get_if<Sphere>(&body.shape)) {
    const int rings = domain.dimensions == 3 ? 16 : 0;
    for (int i = -rings; i <= rings; ++i) {
      const double latitude = std::numbers::pi * i / 32;
      sample_ring(shifted_along(sphere->center, {0, 0, 1}, sphere->radius * std::sin(latitude)),
                  {0, 0, 1}, sphere->radius * std::cos(latitude), visit);
    }
  } else if (const auto* cylinder = std::get_if<Cylinder>(&body.shape)) {
    sample_cylinder(*cylinder, domain, visit);
  } else if (const auto* cuboid = std::get_if<Cuboid>(&body.shape)) {
    Cuboid box = *cuboid;
    if (domain.dimensions == 2) box.min[2] = box.max[2] = 0;
    for (int face = 0; face < 2 * domain.dimensions; ++face) sample_box(side_of(box, face), visit);
  } else if (const auto* mesh = std::get_if<MeshFile>(&body.shape)) {
    sample_mesh(*mesh, domain.dimensions, visit);
  } else {
    sample_box(bounds_of_domain(domain), visit);
  }
}

/// Whether the point is well within a sphere, cylinder or box. A formula may be wild there, as
/// potential flow is, without any cell taking its value.
bool is_buried(const Body& body, const Domain& domain, const Vector3& point) {
  const auto distance = [&](const Vector3& from) {
    return std::hypot(point[0] - from[0], point[1] - from[1], point[2] - from[2]);
  };
  double outside = 0;
  if (const auto* sphere = std::get_if<Sphere>(&body.shape)) {
    outside = distance(sphere->center) - sphere->radius;
  } else if (const auto* cylinder = std::get_if<Cylinder>(&body.shape)) {
    const double height = height_along(cylinder->axis, cylinder->center, point);
    outside = distance(shifted_along(cylinder->center, cylinder->axis, height)) - cylinder->radius;
    if (cylinder->length) outside = std::max(outside, std::abs(height) - *cylinder->length / 2);
  } else if (const auto* box = std::get_if<Cuboid>(&body.shape)) {
    outside = -domain.spacing;
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      outside = std::max({outside, box->min[axis] - point[axis], point[axis] - box->max[axis]});
    }
  }
  return (body.invert ? -outside : outside) < -1e-6 * domain.spacing;
}

bool is_beyond_a_face(const Domain& domain, const Vector3& point) {
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double from_middle = std::abs(point[axis] - domain.origin[axis] - domain.size[axis] / 2);
    if (!domain.periodic[axis] && from_middle > (domain.size[axis] + domain.spacing) / 2)
      return true;
  }
  return false;
}

/// Over the points that a cell may take its value from; 0 if there are none.
Range range_of(const std::function<double(const Vector3&)>& value_at, const Case& setup,
               const Sampler& sample) {
  std::optional<Range> range;
  sample([&](const Vector3& point) {
    const double value = value_at(point);
    const bool is_new = !range || value < range->lowest || value > range->highest;
    if (!std::isfinite(value) || !is_new || is_beyond_a_face(setup.domain, point)) return;
    if (std::any_of(setup.bodies.begin(), setup.bodies.end(),
                    [&](const Body& body) { return is_buried(body, setup.domain, point); })) {
      return;
    }
    range = range ? Range{std::min(range->lowest, value), std::max(range->highest, value)}
                  : Range{value, value};
  });
  return range.value_or(Range{});
}

Range range_of_formula(const Formula& formula, const Case& setup, const Sampler& sample) {
  if (formula.is_constant()) return {formula({}), formula({})};
  return range_of([&](const Vector3& point) { return formula.unchecked(point); }, setup, sample);
}

double fastest_of(const VectorFormula& velocity, const Case& setup, const Sampler& sample) {
  const auto speed_at = [&](const Vector3& point) {
    return std::hypot(std::hypot(velocity[0].unchecked(point), velocity[1].unchecked(point)),
                      velocity[2].unchecked(point));
  };
  if (std::all_of(velocity.begin(), velocity.end(), std::mem_fn(&Formula::is_constant))) {
    return speed_at({});
  }
  const double fastest = range_of(speed_at, setup, sample).highest;
  // Twelve digits, so that the time step does not hang on the last bit of a sine.
  return text::to_number(fmt::format("{:.12g}", fastest)).value_or(fastest);
}

/// For a boundary or the initial state.
template <typename Flow>
void sample_flow(Flow& flow, const Case& setup, const Sampler& sample) {
  flow.fastest = fastest_of(flow.velocity, setup, sample);
  flow.pressures = range_of_formula(flow.pressure, setup, sample);
}

}  // namespace

void sample_drives(Case& setup) {
  if (!setup.fluid) return;
  const Cuboid bounds = bounds_of_domain(setup.domain);
  const Sampler everywhere = [&](const PointVisitor& visit) { sample_box(bounds, visit); };
  sample_flow(setup.initial, setup, everywhere);
  for (int axis = 0; axis < 3; ++axis) {
    const Range range = range_of_formula(setup.fluid->acceleration[axis], setup, everywhere);
    setup.fluid->largest_acceleration[axis] = std::max(-range.lowest, range.highest);
  }
  for (int face = 0; face < 6; ++face) {
    Face& patches = setup.faces[face];
    // Each point finds its patch once, when the first formula asks.
    std::vector<std::vector<Vector3>> points_of_patch;
    for (std::size_t i = 0; i < patches.size(); ++i) {
      sample_flow(patches[i].boundary, setup, [&](const PointVisitor& visit) {
        if (points_of_patch.empty()) {
          points_of_patch.resize(patches.size());
          sample_box(side_of(bounds, face), [&](const Vector3& point) {
            points_of_patch[patch_index_at(patches, point)].push_back(point);
          });
        }
        for (const Vector3& point : points_of_patch[i]) visit(point);
      });
    }
  }
  // The solver samples their formulas, once it has found them.
  for (Opening& opening : setup.openings)
    sample_flow(opening.boundary, setup, [](const PointVisitor&) {});
  for (Body& body : setup.bodies) {
    sample_flow(body.boundary, setup,
                [&](const PointVisitor& visit) { sample_surface(body, setup.domain, visit); });
  }
  for (Body& body : setup.moving_bodies) {
    std::vector<Vector3> surface;
    const auto add = [&](const Vector3& point) { surface.push_back(point); };
    const auto* voxels = std::get_if<VoxelFile>(&body.shape);
    voxels != nullptr ? sample_box(bounds_of_image(*voxels, setup.domain), add)
                      : sample_surface(body, setup.domain, add);
    find_motion_speed(setup, surface, *body.motion);
  }
}

}  // namespace lbm::io::sections
