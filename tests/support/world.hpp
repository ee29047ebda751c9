#pragma once

#include "comm/world.hpp"

namespace lbm::testing {

/// The ranks of the test program. MPI starts at the first call.
inline const comm::World& world() {
  static const comm::Session session;
  static const comm::World ranks;
  return ranks;
}

}  // namespace lbm::testing
