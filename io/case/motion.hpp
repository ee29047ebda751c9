#pragma once

#include <optional>

#include "io/case/formula.hpp"

namespace lbm::io {

/// How a body moves through the grid: as prescribed, or free. In the case's units.
struct Motion {
  std::optional<Vector3> center;  ///< Before any displacement. None means the shape's own.
  Vector3 axis{0, 0, 1};          ///< A unit vector.
  std::optional<TimeFactor> turning;
  double turning_unit = 1;  ///< In radians for a unit of time.
  std::array<std::optional<TimeFactor>, 3> displacement;
  std::optional<double> density;  ///< Of a free body, which has none of the above.

  double least_shift = 0;  ///< Less may be the rounding of a formula.
  Vector3 extent{};        ///< Of the box round it, as drawn.
  double radius = 0;       ///< How far from the axis it reaches.
  double fastest = 0;      ///< Of any of its points; for a free body an estimate.

  /// In lengths of the domain: how far it is followed where the run's end must play no part, so
  /// that a restart with a later end keeps its time step and its levels.
  static constexpr double foreseen_path = 10;

  bool is_free() const { return density.has_value(); }

  /// These throw an InputError where a formula is not finite.
  double angular_velocity_at(double time) const;
  Vector3 displacement_at(double time) const;

  /// Samples a prescribed motion up to a time, or until its fastest point has gone so far.
  void follow(double end, double longest_path,
              const std::function<void(const Vector3& displacement, double speed)>& visit) const;
  double peak_speed(double end, double longest_path) const;
};

}  // namespace lbm::io
