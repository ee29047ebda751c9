#pragma once

#include "comm/halo_plan.hpp"
#include "solver/device/phase_clock.hpp"
#include "solver/measure/readings.hpp"
#include "solver/measure/reduction.hpp"
#include "solver/moving/body_tables.hpp"
#include "solver/moving/room.hpp"

namespace lbm::solver {

/// The bodies that move through a level, if it has any. Every rank follows all of them.
class MovingBodies {
 public:
  /// The shapes must outlive it. Does not communicate.
  MovingBodies(Block& block, const Problem& problem, const std::vector<MovingShape>& shapes,
               const std::vector<comm::HaloSide>& sides);

  /// At step 0. Gives the fluid within each body its velocity and its scalars.
  void initialise();

  /// Collective, after that. Throws a SharedFailure for a free body that overlaps anything.
  void require_clear_start(const comm::World& world);

  /// At the block's step. From another run, those of the same names are taken.
  void restore(const io::Snapshot& snapshot, bool same_run);
  void save(io::Snapshot& snapshot) const;

  // A step calls these in their order. The first and the last are collective, and the first may
  // throw a SharedFailure.

  /// Moves them to the coming step. Nothing is read before `last_step`, and `ready_until` is at
  /// most KernelSpec::timed_steps ahead.
  void move(std::int64_t ready_until, std::int64_t last_step);

  /// On the state that the step has written: the cells that halos send, and then the others.
  void drag(bool sent_cells, PhaseClock& clock);
  void finish_step(const comm::World& world);

  /// The place, the cause and the remedy, once a body has come too near another level.
  std::optional<std::string> departure() const;

  /// Fills those of this level's bodies, among all the case's.
  void read(std::vector<MovingTotals>& totals) const;

  /// For each of these cells of the block, whether a body is there now.
  std::vector<std::uint8_t> covered(std::span<const comm::Index3> cells) const;

 private:
  struct Departure {
    std::int64_t step = 0;
    std::string objection;
  };

  void drag_and_sum(int state, bool sent_cells, bool is_start);
  void plan(std::int64_t steps);
  void stand_at(std::vector<BodyState> states);
  void check(std::size_t body, const BodyState& state, std::int64_t step);
  const BodyState& present(std::size_t body) const {
    return planned_[block_.moving.first_pose + body];
  }

  /// Of the last two steps.
  double mean_sum(std::size_t body, int sum) const;
  Wrench fluid_wrench(std::size_t body) const;
  Wrench coming_wrench(std::size_t body) const;
  Wrench contact_wrench(std::size_t body) const;
  int sums_per_body() const { return block_.spec().sum_count(); }

  Block& block_;
  const Problem& problem_;
  const std::vector<MovingShape>& shapes_;
  BodyTables tables_;
  std::optional<Room> room_;
  std::optional<Departure> departure_;  // The first among the planned steps.
  std::optional<Reduction> by_body_;
  bool has_free_body_ = false;
  int sent_faces_ = 0;
  Arguments arguments_;
  std::array<Kernel, 2> drag_;  // By the state that they change.
  std::int64_t drag_groups_ = 0;

  std::vector<BodyState> planned_;  // As the poses on the device.
  bool is_measured_ = false;
  std::vector<comm::ExactSum> own_sums_;
  std::array<std::vector<double>, 3> sums_;  // Of the last measured step, and those before.
};

}  // namespace lbm::solver
