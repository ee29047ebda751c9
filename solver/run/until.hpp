#pragma once

#include <map>
#include <memory>
#include <string>

#include "solver/observers/observer.hpp"
#include "solver/run/history.hpp"

namespace lbm::solver {

/// Judges run.until. It keeps nothing but the tables' rows, which have the same bits on any ranks
/// and which a restart reads again, so a run always stops at the same step.
class UntilWatch {
 public:
  /// Collective. The tables must be open.
  explicit UntilWatch(const RunView& run);

  /// The steps are multiples of 200, and later up to 3% apart, so that looking costs little.
  bool looks_at(std::int64_t step) const;

  /// Collective. The rows that are due must have been added. At the last step, warns if it is not.
  bool is_met() const;

 private:
  std::optional<std::string> doubt_about(const io::Until& until) const;

  const RunView& run_;
  std::map<std::string, std::shared_ptr<TableHistory>> histories_;  ///< On the root.
};

}  // namespace lbm::solver
