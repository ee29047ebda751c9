#pragma once

#include <functional>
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
  /// Meanwhile it calls `watch`, and sends its first answer other than 0 to rank 0 as a notice.
  void sleep_until_all_arrive(const std::function<int()>& watch = {});

  /// A notice that has come from a sleeping rank, or 0.
  int take_notice();

 private:
  World all_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::optional<World> workers_;
  std::int64_t notices_taken_ = 0;
};

}  // namespace lbm::comm
