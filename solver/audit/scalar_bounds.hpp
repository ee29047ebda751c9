#pragma once

#include <string>
#include <vector>

#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// With no source and no flux, a scalar stays within the range of its initial and fixed values.
/// This watches for one that lastingly does not, and tells of each once.
class ScalarBounds {
 public:
  /// Collective. `origin` is the step at which the present drive began.
  ScalarBounds(const RunView& run, std::int64_t origin);

  /// Collective. Returns what is newly found. A front may overshoot as it passes, so this looks
  /// only a few times, in the last quarter of the run. Until the flow `has_started`, its sound
  /// excuses anything up to the range's own width.
  std::vector<std::string> check(bool is_end, bool is_steady, bool has_started);

 private:
  /// Values are as held.
  struct Watch {
    std::size_t scalar = 0;
    io::Range bounds;
    bool was_beyond = false;
  };

  struct Excursion {
    double share = 0;  ///< Of the bounds' width.
    double value = 0;
    comm::Index3 cell{};
    int level = 0;
  };

  // Both are collective.
  Excursion farthest(const Watch& watch, int level, const std::vector<double>& values) const;
  std::string in_words(const Watch& watch, const Excursion& excursion) const;

  const RunView& run_;
  std::int64_t origin_;
  std::int64_t next_look_;
  std::vector<Watch> watches_;

  /// For each level, the block's share of those looked at, in the grid's order.
  std::vector<std::vector<comm::Index3>> cells_;
};

}  // namespace lbm::solver
