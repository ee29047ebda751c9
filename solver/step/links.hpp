#pragma once

#include "solver/boundary/surface_feedback.hpp"
#include "solver/conduction/contacts.hpp"
#include "solver/device/phase_clock.hpp"
#include "solver/measure/readings.hpp"
#include "solver/measure/reduction.hpp"
#include "solver/near_wall/wall_model.hpp"
#include "solver/openings/opening_meter.hpp"
#include "solver/openings/pressure_openings.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// What the kernels that amend some links need from the other ranks.
struct LinkPlans {
  WallModelPlan wall_model;
  PressurePlan pressures;
  ContactPlan contacts;
};

/// The boundary links' rules on the device. They run before the step kernel and leave it what comes
/// back through each link, so it alone collides cells, whatever their boundary.
class Links {
 public:
  Links(Block& block, const Problem& problem, const Walls& walls, const LinkTables& tables,
        const FlagTables& flag_tables, const LinkPlans& plans);

  /// Starts the accounts at the block's step, or takes them over from `same_run`. Collective.
  void start(const comm::World& world, const io::Snapshot* same_run);

  /// Readies the rules for the steps up to `end`, no further than the feedback's next settlement.
  /// Collective.
  void prepare(const comm::World& world, std::int64_t end);

  /// Collective.
  void apply(const comm::World& world, PhaseClock& clock);

  /// Settles the feedback if the block has reached a step for it. Collective.
  void settle(const comm::World& world);

  /// Collective.
  std::vector<SurfaceTotals> totals(const comm::World& world, SurfaceSet chosen);
  std::vector<OpeningTotals> opening_totals(const comm::World& world);
  void save(const comm::World& world, io::Snapshot& snapshot);

  const std::vector<double>& feedback() const { return feedback_.amounts(); }
  const cl::Buffer& factors() const { return factors_; }
  const WallModel* wall_model() const { return wall_model_ ? &*wall_model_ : nullptr; }
  PressureOpenings* pressures() { return pressures_ ? &*pressures_ : nullptr; }

  /// Brings Block::pressure_lift up to date. Collective.
  void find_pressure_lift(const comm::World& world);

 private:
  /// The arguments for a kernel that works out the coming step's increments, and takes no step.
  Arguments rules_to_measure(const comm::World& world);

  void collect_readings(const comm::World& world);

  /// With the arguments that every kernel takes which applies the rules.
  Arguments with_rules(Arguments arguments) const;

  Block& block_;
  const Problem& problem_;
  const Walls& walls_;
  std::vector<int> timed_surfaces_;
  std::int64_t active_links_;
  std::int64_t links_to_add_ = 0;
  std::int64_t corrected_cells_;
  std::int64_t fused_links_;
  std::int64_t fused_cells_;
  std::int64_t fixed_links_;
  std::int64_t fixed_cells_;
  bool has_fixed_corrections_ = false;
  std::int64_t first_step_ = 0;
  std::int64_t prepared_step_ = 0;
  std::int64_t prepared_end_ = 0;
  SurfaceFeedback feedback_;
  Reduction by_surface_;
  Reduction by_body_;  // The faces' ranges are empty.
  Reduction by_staircase_;
  cl::Buffer bouncing_cells_, bouncing_surfaces_;
  cl::Buffer cells_, rule_of_link_, rules_, factors_, amounts_;
  cl::Buffer order_, centres_, corrected_, increments_, amendments_, readings_;
  std::array<Kernel, 2> find_increments_;
  std::array<Kernel, 2> add_increments_;
  Kernel sum_corrections_;
  std::optional<WallModel> wall_model_;
  std::optional<PressureOpenings> pressures_;
  std::optional<Contacts> contacts_;
  std::optional<OpeningMeter> opening_meter_;
};

}  // namespace lbm::solver
