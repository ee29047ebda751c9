#pragma once

#include <array>
#include <cstddef>

namespace lbm::solver {

/// The normal equations of a small fit.
template <std::size_t unknowns>
struct NormalEquations {
  using Row = std::array<double, unknowns>;
  std::array<Row, unknowns> matrix{};

  void add(double weight, const Row& terms) {
    for (std::size_t row = 0; row < unknowns; ++row) {
      for (std::size_t column = 0; column < unknowns; ++column)
        matrix[row][column] += weight * terms[row] * terms[column];
    }
  }

  /// Without the unknowns before `first`.
  Row solved(Row right, std::size_t first = 0) const {
    auto left = matrix;
    for (std::size_t pivot = first; pivot < unknowns; ++pivot) {
      for (std::size_t row = first; row < unknowns; ++row) {
        if (row == pivot) continue;
        const double factor = left[row][pivot] / left[pivot][pivot];
        for (std::size_t column = pivot; column < unknowns; ++column)
          left[row][column] -= factor * left[pivot][column];
        right[row] -= factor * right[pivot];
      }
    }
    for (std::size_t row = first; row < unknowns; ++row) right[row] /= left[row][row];
    return right;
  }
};

}  // namespace lbm::solver
