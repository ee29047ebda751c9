#pragma once

#include <optional>
#include <span>
#include <vector>

#include "comm/exact_sum.hpp"
#include "io/checkpoint/arrays.hpp"
#include "solver/boundary/outflow.hpp"
#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// The mass that each surface's links add in a step, by weight, to mend what no single link sees.
///
/// Interpolated walls do not conserve mass. What a cell's links gain is mostly flow along the wall
/// and must stay, so only each surface's net gain is taken back. An outflow's weak pull leaves its
/// mean density off by the local gradient, and the feedback takes that away.
///
/// What a moving wall carries of a scalar is repaid in the same way. The lists here go by
/// feedback_index.
class SurfaceFeedback {
 public:
  SurfaceFeedback() = default;

  /// Collective. Begins with no feedback at this step.
  SurfaceFeedback(const Problem& problem, const Walls& walls, const comm::World& world,
                  std::int64_t step);

  /// Settlements are frequent while a start's transient lasts.
  static std::int64_t next_settlement(std::int64_t step);

  bool is_needed() const;
  const std::vector<double>& amounts() const { return amounts_; }

  /// Since the last call: a wall's net gain, feedback included, or an outflow's weighted density.
  void record(std::span<const comm::ExactSum> readings);
  void settle(std::int64_t step);

  void save(io::Snapshot& snapshot) const;
  void restore(const io::Snapshot& snapshot);

 private:
  /// A surface that draws fluid out, whose leak is what it draws beyond its due.
  struct Suction {
    std::size_t index;
    Surface surface;
  };

  void deduct_suction(std::int64_t step);
  void calm_down(std::size_t index, double rate, std::int64_t step);

  std::size_t per_surface_ = 1;
  std::vector<double>
      weights_;  ///< Of each surface's links in the whole domain; 0 for no feedback.
  std::vector<std::optional<Outflow>> outflows_;
  double outflow_steps_ = 0;  ///< In which an outflow's error is integrated once.
  std::vector<Suction> suctions_;
  double time_step_ = 0;
  std::vector<comm::ExactSum> readings_;
  std::vector<double> readings_when_settled_;
  std::vector<double> amounts_;
  std::vector<double> gains_;      ///< Of the answer to a leak.
  std::vector<double> envelopes_;  ///< Of the rate at which it went on.
  std::vector<double> largest_gains_;
  std::int64_t settled_step_ = 0;
};

}  // namespace lbm::solver
