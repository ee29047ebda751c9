#pragma once

#include <optional>

#include "comm/world.hpp"

namespace lbm::comm {

/// Some of a world's ranks, at work while the others sleep.
class WorkingRanks {
 public:
  /// Collective.
  WorkingRanks(const World& all, bool works);
  ~WorkingRanks();
  WorkingRanks(const WorkingRanks&) = delete;
  WorkingRanks& operator=(const WorkingRanks&) = delete;

  /// None on a rank that does not work.
  const std::optional<World>& world() const { return workers_; }

  /// A barrier of all the ranks. Unlike MPI's, it leaves the core to those that still work.
  void sleep_until_all_arrive() const;

 private:
  World all_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::optional<World> workers_;
};

}  // namespace lbm::comm
