#include "comm/node.hpp"

#include <algorithm>

namespace lbm::comm {

Node::Node(const World& world) : world_ranks_(world.node_size()) {
  const int rank = world.rank();
  MPI_Comm_split_type(world.communicator(), MPI_COMM_TYPE_SHARED, rank, MPI_INFO_NULL,
                      &communicator_);
  MPI_Allgather(&rank, 1, MPI_INT, world_ranks_.data(), 1, MPI_INT, communicator_);
  MPI_Comm_set_errhandler(communicator_, MPI_ERRORS_RETURN);
}

Node::~Node() { MPI_Comm_free(&communicator_); }

std::optional<int> Node::rank_of(int world_rank) const {
  const auto found = std::ranges::find(world_ranks_, world_rank);
  if (found == world_ranks_.end()) return std::nullopt;
  return static_cast<int>(found - world_ranks_.begin());
}

}  // namespace lbm::comm
