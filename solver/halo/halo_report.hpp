#pragma once

#include <string>
#include <vector>

namespace lbm::solver {

/// What carries a run's halos, and why. The same on every rank.
struct HaloReport {
  std::string transport = "none";  ///< Within a node, as --halo names it.
  std::string description;         ///< Empty if there are no halos.
  std::vector<std::string> warnings;
};

}  // namespace lbm::solver
