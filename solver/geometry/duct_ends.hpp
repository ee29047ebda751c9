#pragma once

#include <numbers>

#include "io/case/case.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {

inline io::Vector3 area_vector(const io::DuctEnd::Facet& facet) {
  return stepped({}, 0.5, cross(stepped(facet[1], -1, facet[0]), stepped(facet[2], -1, facet[0])));
}

inline io::Vector3 middle_of(const io::DuctEnd::Facet& facet) {
  return stepped({}, 1.0 / 3, stepped(stepped(facet[0], 1, facet[1]), 1, facet[2]));
}

/// That of a circle of its area, or in 2D its length.
inline double diameter_of(const io::DuctEnd& end, int dimensions) {
  return dimensions == 2 ? end.area : 2 * std::sqrt(end.area / std::numbers::pi);
}

double distance_to(const io::DuctEnd& end, const io::Vector3& point);

io::Cuboid bounds_of(const io::DuctEnd& end);

/// The open ends and flat caps of an inverted body that have fluid on just one side, and the area
/// of a cell at least. Throws an InputError as place_body does.
std::vector<io::DuctEnd> find_ends(const io::Case& setup, std::size_t body);

/// For an opening that names a part. Throws an InputError.
io::DuctEnd find_part(const io::Case& setup, const io::Opening& opening);

/// Such as "centre [0, 1, 2], normal [1, 0, 0], area 0.5".
std::string end_in_words(const io::DuctEnd& end, int dimensions);

}  // namespace lbm::solver
