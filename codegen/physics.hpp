#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "codegen/method.hpp"
#include "codegen/shear_law.hpp"

namespace lbm::codegen {

/// Puts a half-way wall exactly half-way for a parabolic flow (Ginzburg & d'Humieres 2003).
constexpr double creeping_magic = 3.0 / 16;

/// The most stable choice for advection and diffusion (Ginzburg, d'Humieres & Kuzmin 2010).
constexpr double scalar_magic = 1.0 / 4;

/// Of a cell, where Physics::limits_peclet. Above it, a scalar's ripples grow: they run upstream
/// from a body and come back from the inlet, or gain in a stirred flow on a refined grid.
constexpr double largest_peclet = 50;

/// Flow that enters a total pressure's opening has all of its dynamic pressure counted if it is at
/// least this steep (the sine of 12 degrees), and less if it is flatter: a jump would never settle.
constexpr double steep_inflow = 0.2;

/// Those of the rule for a pressure at any angle.
struct PressureConstants {
  static constexpr int taps(int dimensions) { return dimensions == 3 ? 24 : 9; }
  static constexpr int group = 64;  ///< Links in a work-group.

  /// Damping sets in at this cell Reynolds number, and grows with the speed. Twice as much is
  /// unstable.
  static constexpr double damped_reynolds = 10;
  static constexpr double damping_gain = 4;
  static constexpr double most_damping = 0.3;
};

/// A layer that pulls density and velocity towards their own running means, so that it absorbs
/// waves and leaves a steady flow alone. The pull per step is strength * s^2, where s rises from 0
/// at the layer's inner edge to 1 at the face.
struct Sponge {
  int face = 0;                ///< Twice the axis, plus one for the high side.
  std::int64_t thickness = 0;  ///< In cells.
  double strength = 0;
  double memory = 0;  ///< The share of the gap to the flow that the means close each step.
};

/// The wall model's constants, in cells and steps. They are calibrated together, for the cumulant
/// collision: one cell more of `height` moves the friction by a tenth.
struct WallConstants {
  static constexpr double height = 4.5;  ///< Of the sample above the surface.
  static constexpr double mixing_length = 2.5;
  static constexpr double layer = 5;

  /// The raised viscosity fades over the layer's last cells. A sharper edge leaves a step in the
  /// velocity, and friction that depends more on the grid.
  static constexpr double fade = 4;

  static constexpr int sample_steps = 16;
  static constexpr int link_stride = 32;  ///< So many cells' links alternate, as a warp loads them.
  static constexpr double slow_filter = 200;
  static constexpr double fast_filter = 10;
  static constexpr double surface_mixing = 2;  ///< Of scalars, in units of the flow's speed.

  /// In wall units: how much less than a real one a scalar on the grid changes beyond the sample.
  static constexpr double missed_scalar_rise = 1.2;

  /// A cell's size in wall units at which the model sets in, and at which it has taken over.
  static constexpr double resolved = 2.5;
  static constexpr double unresolved = 5;
};

struct FlowPhysics {
  std::string lattice;
  std::string collision;
  double relaxation_time = 1;
  double magic = creeping_magic;         ///< For TRT.
  std::array<double, 3> acceleration{};  ///< Along the axes where it does not vary in space.
  std::array<bool, 3> acceleration_varies{};
  bool has_time_factor = false;       ///< On the acceleration.
  std::optional<double> smagorinsky;  ///< The constant.
  double turbulent_prandtl = 0.9;
  double speed = 0.05;  ///< The largest expected, which sets the ranges of 16-bit moments.
  bool has_total_pressure = false;   ///< On some face.
  bool has_fitted_pressure = false;  ///< On some surface: see openings.cl.
  bool has_wall_model = false;       ///< On some wall of the case.
  bool has_moving_bodies = false;
  bool has_free_bodies = false;  ///< Among those.
  std::vector<Sponge> sponges;
  std::optional<ShearLaw> shear_law;  ///< With one, `relaxation_time` is only a typical one.

  double mixing_area() const { return smagorinsky.value_or(0) * smagorinsky.value_or(0); }
  double viscosity() const { return (relaxation_time - 0.5) / 3; }

  /// The product of the even and the odd relaxation times, each less a half, as a polynomial of the
  /// first.
  std::array<double, 3> magic_terms() const {
    if (has_two_rates(collision)) return {magic, 0, 0};
    return has_closure(collision) ? std::array{0.0, 0.5, 0.0} : std::array{0.0, 0.0, 1.0};
  }
  double magic_at(double even) const {
    const auto [constant, linear, square] = magic_terms();
    return constant + even * (linear + even * square);
  }

  /// With Smagorinsky's.
  double viscosity_at(double shear_rate) const {
    return (shear_law ? shear_law->at(shear_rate + 1e-15) : viscosity()) +
           mixing_area() * shear_rate;
  }
};

/// A scalar is held as (value - offset) / scale, which is of order one.
struct ScalarPhysics {
  double relaxation_time = 1;  ///< Of the odd part, which sets the diffusivity.
  double offset = 0;
  double scale = 1;
  double source = 0;  ///< Per step, unless it varies from cell to cell.
  bool source_varies = false;
  bool conducts = false;  ///< In some body.

  /// The acceleration is buoyancy * (held value - neutral).
  std::array<double, 3> buoyancy{};
  double neutral = 0;
};

inline double diffusivity_of(const ScalarPhysics& scalar, int dimensions) {
  return (scalar.relaxation_time - 0.5) * scalar_lattice(dimensions).sound_speed_squared;
}

/// What happens in a cell, in lattice units.
struct Physics {
  int dimensions = 3;
  std::optional<FlowPhysics> flow;
  std::vector<ScalarPhysics> scalars;
  bool has_levels = false;

  bool has_wall_model() const { return flow && flow->has_wall_model; }
  bool has_fitted_pressure() const { return flow && flow->has_fitted_pressure; }
  bool has_moving_bodies() const { return flow && flow->has_moving_bodies; }
  bool has_free_bodies() const { return flow && flow->has_free_bodies; }

  /// Whether the scalars' diffusivities rise where that keeps to `largest_peclet`.
  bool limits_peclet() const {
    return has_wall_model() || (has_levels && flow && flow->smagorinsky);
  }

  /// Whether the scalars' even relaxation time is bounded: see collide_scalar.
  bool bounds_scalar_magic() const { return flow && (has_levels || has_moving_bodies()); }

  /// Whether kernels of their own add to some links' rules.
  bool amends_links() const {
    return has_wall_model() || has_fitted_pressure() || has_conduction();
  }
  bool has_conduction() const { return std::ranges::any_of(scalars, &ScalarPhysics::conducts); }

  /// Inputs with a value for each cell: the scalars' sources that vary, the acceleration's, and the
  /// relaxation times of the scalars that conduct. Those are 0 in the fluid, and negative in a body
  /// that conducts only other scalars.
  int source_fields() const {
    auto count = std::ranges::count(scalars, true, &ScalarPhysics::source_varies) +
                 std::ranges::count(scalars, true, &ScalarPhysics::conducts);
    if (flow) count += std::ranges::count(flow->acceleration_varies, true);
    return static_cast<int>(count);
  }
};

}  // namespace lbm::codegen
