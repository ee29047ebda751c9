#include "io/geometry/polygons.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "io/geometry/input_file.hpp"

namespace lbm::io {
namespace {

/// A face, seen along the axis that is nearest its normal, from where it runs anticlockwise.
class FlatView {
 public:
  explicit FlatView(std::span<const StlVertex> face) {
    double largest = -1;
    for (int axis = 0; axis < 3; ++axis) {
      const FlatView view((axis + 1) % 3, (axis + 2) % 3);
      double area = 0;
      for (std::size_t i = 2; i < face.size(); ++i) {
        area += view.turn(face[0], face[i - 1], face[i]);
      }
      if (std::abs(area) <= largest) continue;
      largest = std::abs(area);
      *this = area < 0 ? FlatView(view.up_, view.right_) : view;
    }
  }

  /// Positive to the left.
  double turn(const StlVertex& a, const StlVertex& b, const StlVertex& c) const {
    return (double{b[right_]} - a[right_]) * (double{c[up_]} - a[up_]) -
           (double{b[up_]} - a[up_]) * (double{c[right_]} - a[right_]);
  }

  /// Whether a point is in the triangle or on its sides, but is none of its corners.
  bool covers(const StlTriangle& triangle, const StlVertex& point) const {
    const auto& [a, b, c] = triangle;
    return turn(a, b, point) >= 0 && turn(b, c, point) >= 0 && turn(c, a, point) >= 0 &&
           point != a && point != b && point != c;
  }

 private:
  FlatView(int right, int up) : right_(right), up_(up) {}

  int right_ = 0;
  int up_ = 1;
};

/// Cuts off one corner after another whose triangle holds no other (Meisters 1975).
void clip_ears(std::vector<StlVertex>& face, std::vector<StlTriangle>& triangles) {
  const FlatView view(face);
  const auto corner_at = [&](std::size_t i) {
    return StlTriangle{face[(i + face.size() - 1) % face.size()], face[i],
                       face[(i + 1) % face.size()]};
  };
  const auto is_convex = [&](const StlTriangle& at) { return view.turn(at[0], at[1], at[2]) > 0; };
  // If a triangle holds any other corner, it holds one of these.
  std::vector<StlVertex> dents;
  for (std::size_t i = 0; i < face.size(); ++i) {
    if (!is_convex(corner_at(i))) dents.push_back(face[i]);
  }
  for (std::size_t i = 1, misses = 0; face.size() > 3 && misses < face.size(); i %= face.size()) {
    const StlTriangle ear = corner_at(i);
    if (is_convex(ear) &&
        std::ranges::none_of(dents, [&](const StlVertex& at) { return view.covers(ear, at); })) {
      triangles.push_back(ear);
      std::erase(dents, ear[1]);
      face.erase(face.begin() + static_cast<std::ptrdiff_t>(i));
      misses = 0;
    } else {
      ++i;
      ++misses;
    }
  }
  // More than a triangle is left only of a face that has no area or crosses itself.
  for (std::size_t i = 2; i < face.size(); ++i) {
    triangles.push_back({face[0], face[i - 1], face[i]});
  }
}

}  // namespace

std::vector<StlTriangle> triangles_of(const Polygons& polygons, const std::string& name) {
  if (polygons.corner_counts.empty()) {
    refuse_file(name, polygons.vertices.empty()
                          ? "the file holds no faces. Select the part and export it again"
                          : "the file holds points but no faces. Export the part as a mesh, or "
                            "make a surface from the points in MeshLab");
  }
  std::vector<StlTriangle> triangles;
  triangles.reserve(polygons.corners.size() - 2 * polygons.corner_counts.size());
  std::vector<StlVertex> face;
  auto corner = polygons.corners.begin();
  for (const std::uint32_t count : polygons.corner_counts) {
    face.resize(count);
    for (StlVertex& vertex : face) vertex = polygons.vertices[*corner++];
    if (count == 3) {
      triangles.push_back({face[0], face[1], face[2]});
    } else {
      clip_ears(face, triangles);
    }
  }
  return triangles;
}

}  // namespace lbm::io
