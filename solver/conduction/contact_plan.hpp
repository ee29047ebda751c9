#pragma once

#include "comm/relay.hpp"
#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// Brings the two ends of each link between media together, whichever ranks have them.
struct ContactPlan {
  comm::Relay offers;

  /// For each slot that this rank fills, its end. There is none where only the other end takes the
  /// link for a contact, as behind a thin part; that end then passes nothing.
  std::vector<const ContactEnd*> ends;

  std::vector<std::array<std::uint32_t, 2>>
      slots;  ///< For each of the block's ends: its own, and the other's.
};

/// Collective. Empty if no body conducts.
ContactPlan plan_contacts(const Problem& problem, const Walls& walls, const comm::World& world);

}  // namespace lbm::solver
