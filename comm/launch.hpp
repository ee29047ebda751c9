#pragma once

#include <string>

#include "comm/world.hpp"

// Where and how a rank was started.
namespace lbm::comm {

std::string host_name();

/// Throws a Failure if a launcher started several ranks that the MPI library takes for runs of
/// their own. Each of them would compute the whole case.
void require_joined_ranks(const World& world);

}  // namespace lbm::comm
