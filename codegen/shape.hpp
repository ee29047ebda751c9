#pragma once

#include <array>

namespace lbm::codegen {

/// How the work is dealt out on a device. No choice here changes a bit of the result.
struct KernelShape {
  int cells_per_item = 1;  ///< Along x: 1, 2, 4, 8 or 16.
  int work_group = 128;    ///< Items per group, with population storage.

  /// With moment storage a group owns this many cells along x and rows along y (one in 2D), and
  /// marches through `depth` layers of the last axis.
  std::array<int, 2> tile{64, 8};
  int depth = 32;

  std::array<int, 2> reduction_groups{256, 256};  ///< Items per group in each stage; powers of 2.

  friend bool operator==(const KernelShape&, const KernelShape&) = default;
};

}  // namespace lbm::codegen
