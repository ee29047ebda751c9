#pragma once

#include <map>

#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// How well the grid resolves a wall that is modelled or measured.
struct WallUnits {
  std::string name;  ///< Of the body, the patch or the face.
  std::size_t surface = 0;
  double low = 0;  ///< Of y+, to 2%: a twentieth of the area lies below it.
  double median = 0;
  double high = 0;
  double cramped = 0;  ///< The share of the area with no room for the model's sample.
};

/// Collective.
std::vector<WallUnits> wall_units_of(const RunView& run);

/// Collective. By surface, for the modelled walls that lie outside the model's range.
std::map<std::int64_t, std::string> wall_model_findings(const RunView& run);

}  // namespace lbm::solver
