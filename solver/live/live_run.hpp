#pragma once

#include <optional>

#include "solver/audit/audit.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/request.hpp"

namespace lbm::solver {

/// A case that another program steps, reads and changes. It has the bits of lbm-solve, prints
/// nothing and writes no files. All ranks work, and all calls are collective.
class LiveRun {
 public:
  LiveRun(const Request& request, const comm::World& world);

  /// Returns false if request.take_signal has stopped it sooner. Throws a SharedFailure once the
  /// run has diverged.
  bool advance(std::int64_t steps);

  /// As set_whole_field.
  void set_field(const std::string& name, int level, std::span<const double> values);

  /// The fluid's force on a body and then its torque, in the case's units.
  std::array<io::Vector3, 2> load_on(const std::string& body);

  const RunView& view() const { return *view_; }

  /// Those since the last call. Not collective.
  std::vector<std::string> take_warnings() { return std::exchange(warnings_, {}); }

 private:
  void require_soundness();

  comm::World world_;
  std::function<int()> take_signal_;
  std::vector<std::string> warnings_;
  Problem problem_;
  Walls walls_;
  RunFiles files_{world_};
  std::optional<Simulation> simulation_;
  std::optional<Diagnostics> diagnostics_;
  std::optional<RunView> view_;
  std::optional<Audit> audit_;
  std::int64_t batch_ = 1;
  std::int64_t sound_step_ = 0;
  double seconds_per_step_ = 0;
  std::string divergence_;
};

}  // namespace lbm::solver
