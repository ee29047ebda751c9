#pragma once

#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// What the maximum principle allows a scalar, as held.
struct ScalarRange {
  io::Range given{INFINITY, -INFINITY};  ///< Its initial and fixed values.
  bool may_rise = false;                 ///< Above those, by a flux or a source.
  bool may_fall = false;

  void admit(double value);  ///< NaN changes nothing.
  void admit_gain(double gain);
};

/// Collective. `own` has what this rank knows beyond the case.
ScalarRange allowed_range(const RunView& run, std::size_t scalar, ScalarRange own);

}  // namespace lbm::solver
