#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
#include <vector>

#include "comm/box.hpp"
#include "comm/world.hpp"

namespace lbm::comm {

/// What goes to one neighbour and comes from it, in host memory that the caller owns.
struct Message {
  Offset direction{};  ///< Tells apart two messages between the same ranks.
  int rank = 0;
  std::span<const std::byte> send;
  std::span<std::byte> receive;
};

/// A nonblocking exchange that is repeated: post_receives, then send for each message, then wait.
class Exchange {
 public:
  Exchange(const World& world, std::vector<Message> messages);

  void post_receives();
  void send(std::size_t message);

  /// Blocks until one more message has arrived and returns its index. Call it once per message.
  std::size_t wait_for_arrival();

  /// Blocks until every message has arrived and the send buffers are free again.
  void wait();

 private:
  MPI_Comm communicator_;
  std::vector<Message> messages_;
  std::vector<MPI_Request> receives_;
  std::vector<MPI_Request> sends_;
};

}  // namespace lbm::comm
