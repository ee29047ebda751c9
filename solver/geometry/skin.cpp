#include "solver/geometry/skin.hpp"

#include <algorithm>
#include <map>
#include <numbers>

#include "io/geometry/mesh.hpp"
#include "io/geometry/mesh_file.hpp"
#include "io/geometry/placement.hpp"
#include "solver/geometry/body_cells.hpp"
#include "solver/geometry/mesh/mesh_feet.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

constexpr double full_turn = 2 * std::numbers::pi;

class SkinMaker {
 public:
  SkinMaker(const io::Case& setup, int body, double spacing)
      : setup_(setup),
        body_(body),
        grid_(setup.domain.at_level(setup.finest_level())),
        spacing_(spacing),
        skin_{.corners = grid_.dimensions} {}

  Skin take() && { return std::move(skin_); }

  void operator()(const io::Sphere& ball) {
    add_patch(full_turn * ball.radius, full_turn / 2 * ball.radius, [&](double u, double v) {
      const double ring = grid_.dimensions == 2 ? 1 : std::sin(full_turn / 2 * std::min(v, 1 - v));
      const double up = grid_.dimensions == 2 ? 0 : -std::cos(full_turn / 2 * v);
      const auto [x, y] = round_the_circle(u);
      return stepped(ball.center, ball.radius, {ring * x, ring * y, up});
    });
  }

  void operator()(const io::Cylinder& rod) {
    if (grid_.dimensions == 2) return (*this)(io::Sphere{rod.center, rod.radius});
    const io::Vector3 aside = unit_vector(
        cross(rod.axis, std::abs(rod.axis[2]) < 0.9 ? io::Vector3{0, 0, 1} : io::Vector3{0, 1, 0}));
    const auto place = [&](double u, double share, double along) {
      const auto [x, y] = round_the_circle(u);
      return stepped(stepped(stepped(rod.center, along, rod.axis), share * rod.radius * x, aside),
                     share * rod.radius * y, cross(rod.axis, aside));
    };
    const std::array<double, 2> ends = ends_of(rod);
    add_patch(full_turn * rod.radius, ends[1] - ends[0],
              [&](double u, double v) { return place(u, 1, std::lerp(ends[0], ends[1], v)); });
    for (const double end : ends) {
      add_patch(full_turn * rod.radius, rod.radius,
                [&](double u, double v) { return place(u, v, end); });
    }
  }

  void operator()(io::Cuboid box) {
    const std::array<bool, 3> endless = endless_axes();
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (endless[axis]) {
        box.min[axis] = -INFINITY;
        box.max[axis] = INFINITY;
      } else if (grid_.periodic[axis]) {
        continue;
      }
      box.min[axis] = std::max(box.min[axis], grid_.origin[axis]);
      box.max[axis] = std::min(box.max[axis], grid_.origin[axis] + grid_.size[axis]);
    }
    if (grid_.dimensions == 2) box.min[2] = box.max[2] = 0;
    for (int side = 0; side < 2 * grid_.dimensions; ++side) add_side(box, side);
  }

  void operator()(const io::MeshFile& file) {
    const io::Mesh mesh = io::weld(io::read_mesh(file.file));
    std::vector<io::Vector3> points = io::placed_vertices(mesh.vertices, file);
    if (grid_.dimensions == 3) {
      skin_.points = std::move(points);
      for (const auto& corners : mesh.triangles)
        skin_.facets.insert(skin_.facets.end(), corners.begin(), corners.end());
      return;
    }
    // As for the links, a mesh that ends at z = 0 is cut just below it.
    if (std::ranges::all_of(points, [](const io::Vector3& point) { return point[2] <= 0; })) {
      for (io::Vector3& point : points) point[2] = -point[2];
    }
    for (const auto& [a, b, c] : mesh.triangles) {
      const std::vector<io::Vector3> ends = cut_at_zero({points[a], points[b], points[c]});
      if (!ends.empty()) add_facet({{ends[0][0], ends[0][1], 0}, {ends[1][0], ends[1][1], 0}});
    }
  }

  void operator()(const io::VoxelFile& /*file*/) {
    PlacedBody body = place_body(setup_, body_, grid_);
    body.invert = false;
    const comm::CellSet solid = solid_cells(body, grid_, body.cells_near(grid_));
    spacing_ = 2 * grid_.spacing;
    solid.for_each_cell(solid.bounds(), [&](const comm::Index3& cell) {
      io::Cuboid box;
      for (int axis = 0; axis < grid_.dimensions; ++axis) {
        box.min[axis] = grid_.origin[axis] + static_cast<double>(cell[axis]) * grid_.spacing;
        box.max[axis] = grid_.origin[axis] + static_cast<double>(cell[axis] + 1) * grid_.spacing;
      }
      for (int side = 0; side < 2 * grid_.dimensions; ++side) {
        if (!solid.contains(comm::moved(cell, comm::step_towards(side)))) add_side(box, side);
      }
    });
  }

 private:
  static std::array<double, 2> round_the_circle(double share) {
    return {std::cos(full_turn * std::fmod(share, 1)), std::sin(full_turn * std::fmod(share, 1))};
  }

  std::array<bool, 3> endless_axes() const {
    return place_body(setup_, body_, grid_).shape.endless;
  }

  /// From its centre. One without end goes as far as the domain does.
  std::array<double, 2> ends_of(const io::Cylinder& rod) const {
    if (rod.length && endless_axes() == std::array<bool, 3>{})
      return {-*rod.length / 2, *rod.length / 2};
    std::array<double, 2> ends{};
    ends.fill(inner(stepped(grid_.origin, -1, rod.center), rod.axis));
    for (int axis = 0; axis < 3; ++axis)
      ends[rod.axis[axis] > 0 ? 1 : 0] += rod.axis[axis] * grid_.size[axis];
    return ends;
  }

  void add_side(const io::Cuboid& box, int side) {
    const int a = (side / 2 + 1) % grid_.dimensions;
    const int b = grid_.dimensions == 2 ? 2 : (side / 2 + 2) % 3;
    add_patch(box.max[a] - box.min[a], box.max[b] - box.min[b], [&](double u, double v) {
      io::Vector3 point = side % 2 == 0 ? box.min : box.max;
      point[a] = std::lerp(box.min[a], box.max[a], u);
      point[b] = std::lerp(box.min[b], box.max[b], v);
      return point;
    });
  }

  /// `place` takes two numbers from 0 to 1, of which 2D uses the first.
  template <typename Place>
  void add_patch(double width, double height, const Place& place) {
    const auto parts = [&](double length) {
      return std::clamp(std::ceil(length / spacing_), 1.0, 1024.0);
    };
    const double columns = parts(width);
    const double rows = parts(height);
    const auto at = [&](int i, int j) { return place(i / columns, j / rows); };
    for (int i = 0; i < columns; ++i) {
      if (grid_.dimensions == 2) add_facet({at(i, 0), at(i + 1, 0)});
      for (int j = 0; grid_.dimensions == 3 && j < rows; ++j) {
        add_facet({at(i, j), at(i + 1, j), at(i + 1, j + 1)});
        add_facet({at(i, j), at(i + 1, j + 1), at(i, j + 1)});
      }
    }
  }

  void add_facet(const std::vector<io::Vector3>& corners) {
    if (std::ranges::adjacent_find(corners) != corners.end() || corners.front() == corners.back())
      return;
    for (const io::Vector3& corner : corners) {
      const auto [entry, is_new] = numbers_.try_emplace(corner, std::ssize(skin_.points));
      if (is_new) skin_.points.push_back(corner);
      skin_.facets.push_back(entry->second);
    }
  }

  const io::Case& setup_;
  int body_;
  io::Domain grid_;
  double spacing_;
  Skin skin_;
  std::map<io::Vector3, std::int64_t> numbers_;
};

}  // namespace

Skin skin_of(const io::Case& setup, int body, double spacing) {
  SkinMaker maker(setup, body, spacing);
  std::visit(maker, setup.bodies[body].shape);
  return std::move(maker).take();
}

}  // namespace lbm::solver
