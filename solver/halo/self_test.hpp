#pragma once

#include "solver/halo/transport.hpp"

// Both are collective, overwrite the block's state, and throw a SharedFailure that says what
// failed.
namespace lbm::solver {

/// Sends patterns from the cells of one rank to the ghosts of another, and checks every value.
void check_transport(Transport& transport, const TransportSite& site, const comm::CopyPlan& plan);

/// The seconds of a round with nothing beside it, on the slowest rank.
double time_transport(Transport& transport, const TransportSite& site, const comm::CopyPlan& plan);

}  // namespace lbm::solver
