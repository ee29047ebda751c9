#include "solver/pictures/camera.hpp"

#include "io/pictures/legend.hpp"
#include "solver/geometry/placed_body.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

/// Over the picture's height: it spans 30 degrees.
constexpr double focal_share = 1.866;

io::Vector3 inward_from(int face) { return vector_of(comm::reversed(comm::step_towards(face))); }

/// The face that most of the fluid enters by, if one does.
std::optional<int> upstream_face(const io::Case& setup) {
  for (int face = 0; face < 6; ++face) {
    if (io::is_mostly(setup.faces[face], io::Boundary::Type::velocity) &&
        io::has_opening(setup.faces[face ^ 1]))
      return face;
  }
  return std::nullopt;
}

/// Against gravity, or away from the only wall, or else along z.
io::Vector3 usual_up(const io::Case& setup) {
  io::Vector3 gravity = setup.fluid ? setup.fluid->gravity : io::Vector3{};
  for (const io::Scalar& scalar : setup.scalars) {
    if (scalar.buoyancy) gravity = scalar.buoyancy->gravity;
  }
  if (length_of(gravity) > 0) return stepped({}, -1, unit_vector(gravity));
  std::vector<int> walls;
  for (int face = 0; face < 6; ++face) {
    if (io::is_mostly(setup.faces[face], io::Boundary::Type::wall)) walls.push_back(face);
  }
  if (walls.size() == 1) return inward_from(walls.front());
  return upstream_face(setup).value_or(0) >= 4 ? io::Vector3{0, 1, 0} : io::Vector3{0, 0, 1};
}

std::array<io::Vector3, 8> corners_of(const io::Cuboid& box) {
  std::array<io::Vector3, 8> corners{};
  for (int i = 0; i < 24; ++i)
    corners[i / 3][i % 3] = ((i / 3 >> i % 3) % 2 == 0 ? box.min : box.max)[i % 3];
  return corners;
}

void narrow_to(io::Cuboid& box, const io::Cuboid& other) {
  for (int axis = 0; axis < 3; ++axis) {
    const double low = std::max(box.min[axis], other.min[axis]);
    const double high = std::min(box.max[axis], other.max[axis]);
    if (low >= high) continue;
    box.min[axis] = low;
    box.max[axis] = high;
  }
}

/// What is to fill the picture: the region, or the inside of an inverted body, or the bodies with
/// their wake.
io::Cuboid subject_of(const io::Case& setup, const io::ImageOutput& image) {
  io::Cuboid subject = region_of(setup, image);
  if (image.region) return subject;
  io::Cuboid hull{subject.max, subject.min};
  double length = 0;
  const io::Case at_rest = io::with_bodies_at_rest(setup);
  for (const PlacedBody& body :
       place_bodies(at_rest, setup.domain.at_level(setup.finest_level()))) {
    io::Cuboid own{body.shape.low, body.shape.high};
    for (int axis = 0; axis < 3; ++axis) {
      const bool spans = body.shape.endless[axis] || body.images.extent()[axis] > 1;
      if (spans) own.min[axis] = -(own.max[axis] = INFINITY);
      if (body.invert) continue;
      hull.min[axis] = std::min(hull.min[axis], own.min[axis]);
      hull.max[axis] = std::max(hull.max[axis], own.max[axis]);
      if (!spans) length = std::max(length, own.max[axis] - own.min[axis]);
    }
    if (body.invert) narrow_to(subject, own);
  }
  const bool has_wake = image.view->isosurface.has_value();
  const std::optional<int> upstream = upstream_face(setup);
  const bool travels = std::ranges::any_of(setup.moving_bodies, [](const io::Body& body) {
    return body.motion->is_free() || body.motion->displacement[0];
  });
  if (length == 0 || travels || (has_wake && !upstream)) return subject;
  double width = 0;
  for (int axis = 0; has_wake && axis < 3; ++axis) {
    if (axis != *upstream / 2)
      width = std::max(width, std::min(length, hull.max[axis] - hull.min[axis]));
  }
  hull = {stepped(hull.min, -0.4 * width, {1, 1, 1}), stepped(hull.max, 0.4 * width, {1, 1, 1})};
  if (has_wake) {
    io::Vector3& far_corner = *upstream % 2 == 0 ? hull.max : hull.min;
    far_corner = stepped(far_corner, 5 * width * width / length, inward_from(*upstream));
  }
  narrow_to(subject, hull);
  return subject;
}

/// A unit vector along a pipe, or 0.
io::Vector3 duct_axis(const io::Case& setup) {
  if (setup.openings.size() > 1)
    return unit_vector(stepped(setup.openings[0].end->centre, -1, setup.openings[1].end->centre));
  for (const io::Body& body : setup.bodies) {
    if (const auto* pipe = std::get_if<io::Cylinder>(&body.shape); pipe != nullptr && body.invert)
      return pipe->axis;
  }
  return {};
}

/// From above and aside, with the stream or the longest side running to the right. The flatter the
/// subject, the more from above. A wake is seen from behind, and a body alone from the front.
io::Vector3 usual_forward(const io::Case& setup, const io::Cuboid& subject, const io::Vector3& up,
                          bool has_wake) {
  const io::Vector3 extent = stepped(subject.max, -1, subject.min);
  const auto span = [&](const io::Vector3& unit) {
    return inner(extent, {std::abs(unit[0]), std::abs(unit[1]), std::abs(unit[2])});
  };
  io::Vector3 along{};
  double longest = -1;
  for (int face = 0; face < 6; ++face) {
    const io::Vector3 way = inward_from(face);
    const double length = face == upstream_face(setup) ? INFINITY : span(way);
    if (std::abs(inner(way, up)) > 0.7 || length <= 1.01 * longest) continue;
    longest = length;
    along = unit_vector(stepped(way, -inner(way, up), up));
  }
  const io::Vector3 away = cross(up, along);
  const double height = span(up) < 0.4 * span(away) ? 1.1 : 0.5;
  const auto from = [&](bool behind) {
    return unit_vector(stepped(stepped(away, behind ? -0.55 : 0.7, along), -height, up));
  };
  const auto is_end_on = [&](bool behind) {
    return std::abs(inner(from(behind), duct_axis(setup))) > 0.75;
  };
  return from(has_wake != is_end_on(has_wake));
}

/// Moves the eye, and not its direction, until the subject just fills the area.
void frame_subject(const io::Cuboid& subject, const std::array<int, 4>& area, Camera& camera) {
  // Each edge of the area bounds the eye by a plane through the outermost corner.
  const std::array axes{camera.right, stepped({}, -1, camera.up)};
  std::array<std::array<double, 2>, 2> slopes{};
  std::array<std::array<double, 2>, 2> bounds{{{INFINITY, -INFINITY}, {INFINITY, -INFINITY}}};
  double depth = INFINITY;
  for (int i = 0; i < 2; ++i) {
    for (int end = 0; end < 2; ++end)
      slopes[i][end] = (area[2 * end + i] - camera.size[i] / 2.0) / camera.focal;
    std::ranges::for_each(corners_of(subject), [&](const io::Vector3& corner) {
      const auto offset = [&](int end) {
        return inner(corner, stepped(axes[i], -slopes[i][end], camera.forward));
      };
      bounds[i] = {std::min(bounds[i][0], offset(0)), std::max(bounds[i][1], offset(1))};
    });
    depth = std::min(depth, (bounds[i][0] - bounds[i][1]) / (slopes[i][1] - slopes[i][0]));
  }
  camera.eye = stepped({}, depth, camera.forward);
  for (int i = 0; i < 2; ++i) {
    const double middle = (bounds[i][0] + bounds[i][1] + depth * (slopes[i][0] + slopes[i][1])) / 2;
    camera.eye = stepped(camera.eye, middle, axes[i]);
  }
}

}  // namespace

io::Vector3 Camera::seen(const io::Vector3& point) const {
  const io::Vector3 arm = stepped(point, -1, eye);
  const double depth = inner(arm, forward);
  return {size[0] / 2.0 + inner(arm, right) * focal / depth,
          size[1] / 2.0 - inner(arm, up) * focal / depth, depth};
}

bool Camera::misses(const io::Cuboid& box) const {
  const std::array<io::Vector3, 8> corners = corners_of(box);
  for (int edge = 0; edge < 4; ++edge) {
    const io::Vector3 outward =
        stepped(stepped({}, edge % 2 == 0 ? focal : -focal, edge < 2 ? right : up),
                -size[edge / 2] / 2.0, forward);
    if (std::ranges::all_of(corners, [&](const io::Vector3& corner) {
          return inner(outward, stepped(corner, -1, eye)) > 0;
        }))
      return true;
  }
  return std::ranges::all_of(corners,
                             [&](const io::Vector3& corner) { return !(seen(corner)[2] > 0); });
}

io::Cuboid region_of(const io::Case& setup, const io::ImageOutput& image) {
  const io::Domain finest = setup.domain.at_level(setup.finest_level());
  const comm::Box cells = image.region.value_or(comm::Box{{}, finest.cells});
  return {stepped(finest.origin, finest.spacing, vector_of(cells.low)),
          stepped(finest.origin, finest.spacing, vector_of(cells.high))};
}

Camera place_camera(const io::Case& setup, const io::ImageOutput& image) {
  const io::View& view = image.view.value();
  const io::Cuboid subject = subject_of(setup, image);
  const io::Vector3 diagonal = stepped(subject.max, -1, subject.min);
  const io::Vector3 target = view.to.value_or(stepped(subject.min, 0.5, diagonal));
  io::Vector3 up = view.up.value_or(usual_up(setup));
  Camera camera{.size = view.size, .focal = focal_share * view.size[1]};
  camera.forward = view.from && *view.from != target
                       ? unit_vector(stepped(target, -1, *view.from))
                       : usual_forward(setup, subject, up, view.isosurface.has_value());
  // Straight from above, any other axis must serve.
  if (length_of(cross(camera.forward, up)) < 1e-6)
    up = std::abs(up[1]) < 0.9 ? io::Vector3{0, 1, 0} : io::Vector3{0, 0, -1};
  camera.right = unit_vector(cross(camera.forward, up));
  camera.up = cross(camera.right, camera.forward);
  frame_subject(subject, io::free_area(view.size, view.isosurface || !view.surface.empty()),
                camera);
  if (view.to) camera.eye = stepped(target, -distance_between(camera.eye, target), camera.forward);
  camera.eye = view.from.value_or(camera.eye);
  return camera;
}

}  // namespace lbm::solver
