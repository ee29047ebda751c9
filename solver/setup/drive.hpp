#pragma once

#include <optional>

#include "io/case/case.hpp"

namespace lbm::solver {

/// What moves the fluid and what it moves through, roughly, before any geometry is known. In the
/// case's units, with the time factors' peaks.
struct Drive {
  double prescribed_speed = 0;  ///< The largest of a boundary, a motion or the start.
  double expected_speed = 0;    ///< That or method.max_velocity; 0 if no speed is known.
  double acceleration = 0;      ///< The largest body force.

  bool has_sliding_face = false;
  bool has_inlet = false;
  bool has_outlet = false;                ///< A pressure or an outflow.
  std::optional<double> outlet_pressure;  ///< The lowest that an opening starts with.
  double pressure_difference = 0;         ///< The largest between that and another's.

  /// Every outlet is a Windkessel. Their common pressure then moves nothing, so the lattice is
  /// spared it: see Circuit.
  bool pressure_floats = false;

  double length = 0;    ///< The longest side of the domain.
  double friction = 0;  ///< The rate at which walls slow the flow through it.

  bool is_pressure_driven() const { return !has_inlet && pressure_difference > 0; }
};

/// `end` is the time at which the run ends.
Drive drive_of(const io::Case& setup, double end);

/// Whether a body's surface has a velocity.
bool has_sliding_body(const io::Case& setup);

bool has_buoyancy(const io::Case& setup);

/// The cell Reynolds number up to which a flow counts as creeping.
double creeping_limit(const io::Case& setup);

/// The time factor at which a boundary drives nothing: for a pressure, that of the outlet's.
double idle_factor(const io::Boundary& boundary, const Drive& drive);

/// The time from which no time factor changes by more than this share of its peak.
double settling_time(const io::Case& setup, const Drive& drive, double end, double share);

/// How many samples each of the case's time factors can be given.
int samples_per_factor(const io::Case& setup);

}  // namespace lbm::solver
