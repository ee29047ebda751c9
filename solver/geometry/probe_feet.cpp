#include "solver/geometry/probe_feet.hpp"

#include "solver/geometry/placed_body.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

/// A surface beyond the domain is no wall, nor is the end of a duct that lies on a face.
bool is_on_wall(const io::Vector3& foot, const io::Vector3& normal, const PlacedBody& body,
                const io::Domain& domain) {
  constexpr double tolerance = 1e-3;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double depth =
        std::min(foot[axis] + 0.5, static_cast<double>(domain.cells[axis]) - 0.5 - foot[axis]);
    if (depth < -tolerance && !domain.periodic[axis]) return false;
    const bool faces_along = std::abs(normal[axis]) > 0.99 * length_of(normal);
    if (body.invert && depth < tolerance && faces_along) return false;
  }
  return true;
}

void add_feet_on_image(const io::Case& setup, const PlacedBody& body, const comm::Index3& image,
                       ProbeFeet& feet) {
  const io::Domain& domain = setup.domain;
  io::Vector3 shift;
  for (int axis = 0; axis < 3; ++axis) {
    shift[axis] = static_cast<double>(image[axis] * domain.cells[axis]);
  }
  std::vector<io::Vector3> places;
  std::vector<io::Vector3> points;
  for (const io::ProbeOutput& probe : setup.output.probes) {
    for (const io::Vector3& place : probe.points) {
      const io::Vector3 point = stepped(in_cells(place, domain), -1, shift);
      if (!body.reach.contains(
              {std::llround(point[0]), std::llround(point[1]), std::llround(point[2])})) {
        continue;
      }
      places.push_back(place);
      points.push_back(point);
    }
  }
  if (points.empty()) return;
  body.shape.find_feet(
      points, [&](std::size_t i, const io::Vector3& at, const io::Vector3& normal) {
        const io::Vector3 offset = stepped(at, -1, points[i]);
        if (length_of(offset) >= foot_reach ||
            !is_on_wall(stepped(at, 1, shift), normal, body, domain)) {
          return;
        }
        const Foot foot{body.index, offset,
                        stepped(places[i], domain.spacing, stepped(offset, -1, shift))};
        Foot& nearest = feet.try_emplace(places[i], foot).first->second;
        if (length_of(offset) < length_of(nearest.offset)) nearest = foot;
      });
}

}  // namespace

ProbeFeet find_probe_feet(const io::Case& setup, const std::vector<PlacedBody>& bodies) {
  ProbeFeet feet;
  for (const PlacedBody& body : bodies) {
    comm::for_each_cell(body.images, [&](const comm::Index3& image) {
      add_feet_on_image(setup, body, image, feet);
    });
  }
  return feet;
}

}  // namespace lbm::solver
