#pragma once

#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "solver/audit/extremes.hpp"
#include "solver/audit/scalar_bounds.hpp"

namespace lbm::solver {

/// Watches the running flow for what an incompressible one would not do, and warns once of each.
/// The sound that a sudden start makes is given time to pass.
class Audit {
 public:
  static constexpr std::int64_t interval = 200;
  static constexpr std::string_view prefix = "by step ";  ///< Of each of its warnings.

  /// `origin` is the step at which the present drive began.
  Audit(const RunView& run, std::int64_t origin);

  enum class Moment { running, end, steady_end };

  /// Collective. For a sound state, at each multiple of the interval and at the run's end.
  void check(Moment moment);

  /// Collective. After a scalar has been replaced.
  void take_scalars_anew() { scalar_bounds_.emplace(run_, run_.step()); }

 private:
  /// What crosses the openings late in the run.
  struct Balance {
    int samples = 0;
    double net_sum = 0;
    double gross_sum = 0;
    double largest_net = 0;
    double largest_gross = 0;
    std::size_t widest_inlet = 0;
  };

  bool is_starting_up() const { return run_.step() - origin_ < 5 * sound_period_; }
  /// A flow that has come to rest is left with traces of its start, up to about this speed.
  double trace_speed() const;
  void warn(const std::string& text) const;
  /// Collective. Found once in a check.
  const FlowExtremes& extremes();
  void check_speed(Moment moment);
  void check_density(Moment moment);
  void check_oscillation(Moment moment);
  void check_moving_bodies();
  void check_passages();
  void check_wall_model();
  void check_openings(Moment moment);
  void sample_balance();
  void judge_balance(Moment moment) const;

  const RunView& run_;
  std::int64_t origin_;
  std::int64_t sound_period_;  ///< Of the domain's lowest note.
  std::int64_t next_look_;     ///< At single cells, which costs more than the totals.
  bool oscillated_ = false;
  bool missed_pressure_ = false;
  double fastest_ = 0;  ///< The largest speed seen so far.
  std::optional<std::int64_t> density_off_since_;
  double last_density_ = 0;
  Balance balance_;
  std::optional<FlowExtremes> extremes_;
  std::optional<ScalarBounds> scalar_bounds_{std::in_place, run_, origin_};
  bool warned_of_mach_ = false;
  bool warned_of_speed_ = false;
  bool warned_of_density_ = false;
  bool warned_of_oscillation_ = false;
  bool warned_of_crash_ = false;
  bool warned_of_stream_ = false;
  bool warned_of_throat_ = false;
  bool warned_of_pressure_ = false;
  std::set<std::int64_t> doubted_walls_;
};

}  // namespace lbm::solver
