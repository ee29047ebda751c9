#pragma once

#include "solver/conduction/contact_plan.hpp"
#include "solver/device/phase_clock.hpp"
#include "solver/device/relay_buffer.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// A block's links between media on the device: see codegen/templates/contacts.cl.
class Contacts {
 public:
  /// Does not communicate.
  Contacts(const Block& block, const Problem& problem, const Walls& walls, const ContactPlan& plan,
           const LinkTables& tables);

  /// Writes the increments of the step that starts from the present state. Collective.
  void apply(const comm::World& world, const cl::Buffer& increments, PhaseClock* clock);

  /// For the fluid and each body, that of each scalar.
  const cl::Buffer& capacities() const { return capacities_; }

 private:
  const Block& block_;
  std::int64_t count_;
  RelayBuffer offers_;
  cl::Buffer ends_, contacts_, capacities_;
  std::array<Kernel, 2> offer_;
  Kernel join_;
};

}  // namespace lbm::solver
