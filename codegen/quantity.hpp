#pragma once

namespace lbm::codegen {

/// What kernels can write of a cell. These are numbered after its observed values.
struct Derived {
  static constexpr int speed = 0;
  static constexpr int q_criterion = 1;
  static constexpr int vorticity = 2;  ///< Three components.
  static constexpr int stress = 5;     ///< Of averages: xx, xy, xz, yy, yz, zz.
  static constexpr int is_solid = 11;
  static constexpr int count = 12;
};

}  // namespace lbm::codegen
