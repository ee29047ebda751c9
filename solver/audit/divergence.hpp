#pragma once

#include <cstdint>
#include <string>

#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// What is known of a run when a check finds a fault.
struct FaultHistory {
  Fault found;
  std::int64_t sound_step = 0;  ///< Of the last check that passed.
  bool began_anew = false;      ///< Whether this invocation began with the case's initial fields.
  double seconds_per_step = 0;  ///< The same on every rank.
};

/// Collective. Says when and where the fault began, and the remedy. By the time of a check it may
/// have spread far, so this may take the simulation back and through the last steps again.
std::string explain_fault(const RunView& run, const FaultHistory& history);

std::string cell_in_words(const io::Domain& domain, const comm::Index3& cell);

}  // namespace lbm::solver
