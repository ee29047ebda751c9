#pragma once

#include <optional>
#include <vector>

#include "comm/world.hpp"

namespace lbm::comm {

/// The ranks of a world that share this one's memory.
class Node {
 public:
  /// Collective.
  explicit Node(const World& world);
  ~Node();
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;

  /// Its calls return their errors.
  MPI_Comm communicator() const { return communicator_; }

  /// The place on this node of one of the world's ranks, if it is here.
  std::optional<int> rank_of(int world_rank) const;

 private:
  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::vector<int> world_ranks_;
};

}  // namespace lbm::comm
