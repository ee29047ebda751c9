#pragma once

#include <array>
#include <cstdint>

namespace lbm::comm {

/// A sum whose bits do not depend on the order of its terms. Its value is
/// limbs[0] / 2^28 + limbs[1] / 2^59 + limbs[2] / 2^90. Kernels add to the same limbs.
/// It holds 2^32 terms below 8 in size between two calls of `normalise`.
struct ExactSum {
  std::array<std::int64_t, 3> limbs{};

  void add(double term);

  /// Also normalises.
  ExactSum& operator+=(const ExactSum& other);

  /// Carries, so that the two lower limbs lie in [0, 2^31).
  void normalise();

  double value() const;
};

}  // namespace lbm::comm
