#pragma once

#include <deque>

#include "solver/device/phase_clock.hpp"
#include "solver/device/relay_buffer.hpp"
#include "solver/measure/reduction.hpp"
#include "solver/near_wall/model_plan.hpp"

namespace lbm::solver {

/// The indices of the cells whose values a relay takes from this block, on its device.
cl::Buffer sampled_indices(const Block& block, const Problem& problem, const comm::Relay& relay);

/// The wall model on the device: see codegen/templates/wall_model.cl.
class WallModel {
 public:
  /// `links` has the arguments "factors", "feedback", "increments", "amendments", "link_cells" and
  /// "readings". Does not communicate.
  WallModel(const Block& block, const Problem& problem, const Walls& walls,
            const WallModelPlan& plan, const LinkTables& tables, const FlagTables& flags,
            const Arguments& links);

  /// Takes over what `same_run` remembers. Otherwise the first step starts from the flow.
  void start(const comm::World& world, const io::Snapshot* same_run);

  /// Adds its part to the links' increments. Only the last step of a batch can be recalled.
  /// Collective.
  void apply(const comm::World& world, std::int64_t factor_row, bool is_last, PhaseClock& clock);

  /// Collective.
  void save(const comm::World& world, io::Snapshot& snapshot) const;

  /// Brings its links' increments up to the last step, and writes its own part of each among the
  /// amendments.
  void recall_links() const;

  /// The arguments "modelled", "walls" and "memory" of the present state.
  Arguments state() const {
    return {{"modelled", cells_}, {"walls", walls_}, {"memory", present().buffer()}};
  }

  /// For each surface, its part of a body's force and torque. Takes sum_balances' other arguments.
  std::vector<Reduced> balances(Arguments arguments) const;

  /// For each of Walls::modelled; zeros before the first step.
  std::vector<double> friction_velocities() const;
  const std::vector<double>& heights() const { return heights_; }

 private:
  template <typename Items>
  const cl::Buffer& upload(const Items& items) {
    return tables_.emplace_back(block_.context.upload(items));
  }

  const RelayBuffer& present() const { return memories_[block_.present()]; }
  int record_size() const { return 4 * block_.spec().wall_memory_vectors(); }
  std::vector<double> read_memory() const;

  const Block& block_;
  std::vector<std::int64_t> keys_;
  std::vector<double> heights_;
  std::int64_t layer_cells_;
  RelayBuffer samples_;
  std::deque<RelayBuffer> memories_;  // By the state that goes with them, as the kernels below.
  std::deque<cl::Buffer> tables_;
  cl::Buffer cells_, walls_, order_;
  std::optional<Reduction> by_body_;
  std::array<Kernel, 2> sample_, start_, export_, spread_, model_;
  Kernel recall_;
  std::int64_t link_slots_ = 0;
  bool has_memory_ = false;
  bool is_spread_ = false;
};

}  // namespace lbm::solver
