#include "io/geometry/voxels/solid_rule.hpp"

#include <algorithm>
#include <type_traits>

namespace lbm::io {

void classify_voxels(const VoxelFile& file, const StoredNumber& type, const char* values,
                     std::span<std::uint8_t> solid) {
  type.with_type([&](auto zero) {
    using Number = decltype(zero);
    // The case's 0.1 must match the 0.1 that a single-precision image holds.
    using Real = std::conditional_t<std::is_same_v<Number, float>, float, double>;
    const auto mark_range = [values, solid, type](Real low, Real high) {
      for (std::size_t i = 0; i < solid.size(); ++i) {
        const auto value = static_cast<Real>(type.load<Number>(values + i * sizeof(Number)));
        solid[i] |= static_cast<int>(value >= low) & static_cast<int>(value <= high);
      }
    };
    std::fill(solid.begin(), solid.end(), 0);
    if (file.solid_values.empty()) mark_range(file.solid_min, file.solid_max);
    for (const double value : file.solid_values) mark_range(value, value);
  });
}

}  // namespace lbm::io
