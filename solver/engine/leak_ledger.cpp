#include "solver/engine/leak_ledger.hpp"

#include <algorithm>
#include <bit>

namespace lbm::solver {

LeakLedger::LeakLedger(std::vector<double> weights) : weights_(std::move(weights)) { open(0); }

std::int64_t LeakLedger::next_settlement(std::int64_t step) {
  if (step >= longest_stretch) return (step / longest_stretch + 1) * longest_stretch;
  return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(step) + 1));
}

bool LeakLedger::has_leaks() const {
  return std::ranges::any_of(weights_, [](double weight) { return weight > 0; });
}

void LeakLedger::record(std::span<const comm::ExactSum> gains) {
  for (std::size_t surface = 0; surface < gains.size(); ++surface)
    gained_[surface] += gains[surface];
}

void LeakLedger::settle(std::int64_t step) {
  const auto steps_past = static_cast<double>(step - settled_step_);
  const auto steps_ahead = static_cast<double>(next_settlement(step) - step);
  for (std::size_t surface = 0; surface < weights_.size(); ++surface) {
    if (weights_[surface] == 0) continue;
    const double gained = gained_[surface].value();
    const double rate = (gained - gained_when_settled_[surface]) / steps_past;
    repayments_[surface] -= (rate + gained / steps_ahead) / weights_[surface];
    gained_when_settled_[surface] = gained;
  }
  settled_step_ = step;
}

void LeakLedger::open(std::int64_t step) {
  gained_.assign(weights_.size(), {});
  gained_when_settled_.assign(weights_.size(), 0);
  repayments_.assign(weights_.size(), 0);
  settled_step_ = step;
}

void LeakLedger::save(io::Snapshot& snapshot) const {
  if (!has_leaks()) return;
  // A normalised limb is below 2^53, so a double holds it exactly.
  std::vector<double>& limbs = snapshot.numbers["leak_gained"];
  for (const comm::ExactSum& sum : gained_)
    limbs.insert(limbs.end(), sum.limbs.begin(), sum.limbs.end());
  snapshot.numbers["leak_gained_when_settled"] = gained_when_settled_;
  snapshot.numbers["leak_repayments"] = repayments_;
  snapshot.numbers["leak_settled_step"] = {static_cast<double>(settled_step_)};
}

void LeakLedger::restore(const io::Snapshot& snapshot) {
  const auto found = snapshot.numbers.find("leak_gained");
  if (found == snapshot.numbers.end()) return;
  std::size_t next = 0;
  for (comm::ExactSum& sum : gained_) {
    for (std::int64_t& limb : sum.limbs) limb = static_cast<std::int64_t>(found->second.at(next++));
  }
  gained_when_settled_ = snapshot.numbers.at("leak_gained_when_settled");
  repayments_ = snapshot.numbers.at("leak_repayments");
  settled_step_ = static_cast<std::int64_t>(snapshot.numbers.at("leak_settled_step").at(0));
}

}  // namespace lbm::solver
