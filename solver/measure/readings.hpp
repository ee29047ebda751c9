#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "comm/box.hpp"
#include "solver/geometry/rotation.hpp"

// What is read off a state, in lattice units unless it says otherwise.
namespace lbm::solver {

/// Where a cell's values lie among those that read_cells gives. Scalars are as held: see
/// codegen::ScalarPhysics. All are 0 in a solid cell, and the flow's are 0 with no fluid.
struct CellValue {
  static constexpr int density_excess = 0;
  static constexpr int velocity = 1;  ///< Three components, in 2D too.
  static constexpr int scalars = 4;
};

/// A state that can no longer be trusted.
struct Fault {
  enum class Kind { diverged, out_of_range };
  Kind kind = Kind::diverged;  ///< out_of_range: a value did not fit in 16 bits.
  std::int64_t step = 0;
  comm::Index3 cell{};
  int level = 0;
};

/// Sums over the fluid cells of the whole domain.
struct Totals {
  double density_excess = 0;
  double kinetic_energy = 0;  ///< Of u.u / 2.
  std::array<double, 3> velocity{};
  std::vector<double> scalars;  ///< As held, with the bodies that conduct them.
  std::vector<double> scalars_in_bodies;
  double max_speed = 0;
  std::optional<Fault> fault;
};

/// What crosses a surface in the step that starts from the present state. Force and torque are the
/// mean of that step and the one before, if this run took it.
struct SurfaceTotals {
  double mass = 0;                ///< Into the fluid.
  std::array<double, 3> force{};  ///< On a body, against reference.pressure or 0.
  std::array<double, 3> torque{};
  std::vector<double> scalars;  ///< Into the fluid, as held: add offset * mass for the whole flux.
};

/// Sums over the flow's links of an open surface, in the step that starts from the present state.
struct OpeningTotals {
  double weight = 0;
  double density = 0;           ///< The excess, by weight.
  double traffic = 0;           ///< What enters plus what leaves.
  std::vector<double> scalars;  ///< As held: each by the flow, and then by weight.
};

/// A moving body at the present step, in the case's units. What the fluid does is the mean of the
/// last two steps.
struct MovingTotals {
  std::array<double, 3> position{};
  std::array<double, 3> drawn_position{};  ///< Where the case draws that point.
  Rotation orientation;
  std::array<double, 3> velocity{};
  std::array<double, 3> spin{};
  std::array<double, 3> force{};
  std::array<double, 3> torque{};
  double power = 0;
  std::vector<double> scalars;  ///< Into the fluid.
  bool is_pushed_into_wall = false;
};

enum class SurfaceSet { all, bodies };

/// A dataset for the device to fill, in the case's units. All is 0 in a solid, but for its flag.
struct Quantity {
  int first = 0;  ///< Among a cell's values, which codegen::Derived follow.
  int components = 1;
  int value_bytes = 4;     ///< 1 for the flag of solids.
  bool has_offset = true;  ///< Without, it lacks QuantityOutput::offset_of. Only for 4 bytes.
};

/// For each quantity its points, x fastest. They last until quantities are next read.
using QuantityBytes = std::vector<std::span<const std::byte>>;

/// What lies beyond a side of the block, for each component of the velocity in the case's units.
struct Outside {
  static constexpr double mirror = -1;  ///< As a distance: the cell's own image.

  std::array<double, 3> velocity{};
  std::array<double, 3> distance{};  ///< In cells; 0 if nothing is known.
};

/// For a cell on that side. Sides are numbered like the domain's faces.
using LookOutside = std::function<Outside(int side, const comm::Index3& cell)>;

}  // namespace lbm::solver
