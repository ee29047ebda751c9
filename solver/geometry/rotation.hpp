#pragma once

#include "solver/geometry/vectors.hpp"

namespace lbm::solver {

using Matrix3 = std::array<io::Vector3, 3>;  ///< By rows.

inline io::Vector3 times(const Matrix3& matrix, const io::Vector3& vector) {
  return {inner(matrix[0], vector), inner(matrix[1], vector), inner(matrix[2], vector)};
}

/// The vector that the matrix turns into `image`, by Cramer's rule.
inline io::Vector3 solved(const Matrix3& matrix, const io::Vector3& image) {
  const auto& [a, b, c] = matrix;
  const io::Vector3 sum = stepped(
      stepped(stepped({}, image[0], cross(b, c)), image[1], cross(c, a)), image[2], cross(a, b));
  return stepped({}, 1 / inner(a, cross(b, c)), sum);
}

/// A unit quaternion.
struct Rotation {
  double real = 1;
  io::Vector3 imaginary{};

  io::Vector3 of(const io::Vector3& vector) const {
    const io::Vector3 twice = stepped({}, 2, cross(imaginary, vector));
    return stepped(stepped(vector, real, twice), 1, cross(imaginary, twice));
  }

  Rotation inverse() const { return {real, stepped({}, -1, imaginary)}; }

  /// Followed by a turn about this vector, by its length.
  Rotation turned(const io::Vector3& turn) const {
    const double angle = length_of(turn);
    if (angle == 0) return *this;
    const double cosine = std::cos(angle / 2);
    const io::Vector3 sine = stepped({}, std::sin(angle / 2) / angle, turn);
    const double next_real = cosine * real - inner(sine, imaginary);
    const io::Vector3 next =
        stepped(stepped(cross(sine, imaginary), cosine, imaginary), real, sine);
    const double size = std::sqrt(next_real * next_real + inner(next, next));
    return {next_real / size, stepped({}, 1 / size, next)};
  }
};

}  // namespace lbm::solver
