#pragma once

#include <string>
#include <vector>

#include "solver/audit/scalar_range.hpp"

namespace lbm::solver {

/// A scalar passes its initial and fixed values only in the direction of its sources and fluxes.
/// This watches for one that lastingly does otherwise, and tells of each once.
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
    ScalarRange range;
    bool was_beyond = false;

    /// An instability swings both ways, so it also widens a range that is open on one side.
    double unstable_share() const { return range.may_rise || range.may_fall ? 0.5 : 1; }
  };

  struct Excursion {
    double share = 0;  ///< Of the bounds' width.
    double value = 0;
    comm::Index3 cell{};
    int level = 0;
  };

  /// Rounding is all that a uniform field has to show.
  bool is_wide(const Watch& watch, const io::Range& bounds) const;

  // These are collective. An open side of the range ends where the scalar now does.
  io::Range present_bounds(const Watch& watch,
                           const std::vector<std::vector<double>>& values) const;
  Excursion farthest(std::size_t scalar, const io::Range& bounds, int level,
                     const std::vector<double>& values) const;
  std::string in_words(const Watch& watch, const io::Range& bounds,
                       const Excursion& excursion) const;

  const RunView& run_;
  std::int64_t origin_;
  std::int64_t next_look_;
  std::vector<Watch> watches_;

  /// For each level, the block's share of those looked at, in the grid's order.
  std::vector<std::vector<comm::Index3>> cells_;
};

}  // namespace lbm::solver
