#pragma once

#include <span>
#include <vector>

#include "comm/exact_sum.hpp"
#include "io/checkpoint/arrays.hpp"

namespace lbm::solver {

/// Interpolated walls do not conserve mass. What a cell's links gain is mostly flow along the wall
/// and must stay, so only each surface's net gain is taken back, evenly over its links: between two
/// settlements, the gain so far and as much again as the last stretch suggests will come.
class LeakLedger {
 public:
  /// `weights` holds the sum over each surface's links, in the whole domain; 0 if it does not leak.
  explicit LeakLedger(std::vector<double> weights = {});

  static constexpr std::int64_t longest_stretch = 64;

  /// Settlements are frequent while a start's transient lasts.
  static std::int64_t next_settlement(std::int64_t step);

  bool has_leaks() const;
  const std::vector<double>& repayments() const { return repayments_; }

  /// Each surface's net gain since the last call, repayments included.
  void record(std::span<const comm::ExactSum> gains);
  void settle(std::int64_t step);

  void open(std::int64_t step);
  void save(io::Snapshot& snapshot) const;
  void restore(const io::Snapshot& snapshot);

 private:
  std::vector<double> weights_;
  std::vector<comm::ExactSum> gained_;
  std::vector<double> gained_when_settled_;
  std::vector<double> repayments_;
  std::int64_t settled_step_ = 0;
};

}  // namespace lbm::solver
