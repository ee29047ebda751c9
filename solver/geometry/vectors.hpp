#pragma once

#include <algorithm>
#include <cmath>

#include "comm/box.hpp"
#include "io/case/formula.hpp"

namespace lbm::solver {

inline double inner(const io::Vector3& a, const io::Vector3& b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

inline io::Vector3 cross(const io::Vector3& a, const io::Vector3& b) {
  return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
}

inline io::Vector3 stepped(const io::Vector3& from, double steps, const io::Vector3& step) {
  return {from[0] + steps * step[0], from[1] + steps * step[1], from[2] + steps * step[2]};
}

inline double length_of(const io::Vector3& vector) { return std::sqrt(inner(vector, vector)); }

inline io::Vector3 unit_vector(const io::Vector3& vector) {
  return stepped({}, 1 / length_of(vector), vector);
}

inline double distance_between(const io::Vector3& a, const io::Vector3& b) {
  return length_of(stepped(a, -1, b));
}

/// Two unit vectors at right angles to a unit normal and to each other. In 2D the second is along
/// z.
inline std::array<io::Vector3, 2> tangents_of(const io::Vector3& normal) {
  const io::Vector3 first = unit_vector(
      cross(normal, std::abs(normal[2]) < 0.9 ? io::Vector3{0, 0, 1} : io::Vector3{1, 0, 0}));
  return {first, cross(normal, first)};
}

template <typename Number>
io::Vector3 vector_of(const std::array<Number, 3>& numbers) {
  return {static_cast<double>(numbers[0]), static_cast<double>(numbers[1]),
          static_cast<double>(numbers[2])};
}

}  // namespace lbm::solver
