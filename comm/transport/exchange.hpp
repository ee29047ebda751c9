#pragma once

#include <mpi.h>

#include <cstddef>
#include <span>
#include <vector>

#include "comm/copy_plan.hpp"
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
  void send_all();

  /// The messages that have arrived since the last call, in rising order.
  std::vector<int> arrivals();

  /// The same, but blocks until there is one. Empty once all have arrived.
  std::vector<int> wait_for_arrivals();

  /// Blocks until every message has arrived and the send buffers are free again.
  void wait();

  /// One whole round.
  void run();

 private:
  std::vector<int> completed(decltype(&MPI_Testsome) complete);

  MPI_Comm communicator_;
  std::vector<Message> messages_;
  std::vector<MPI_Request> receives_;
  std::vector<MPI_Request> sends_;
};

/// Messages with no bytes, which only say that a route's data is in its place.
std::vector<Message> notices_along(const CopyPlan& plan);

/// Tells each route's peer one plain struct, and returns what the peers told.
template <typename Record>
std::vector<Record> swap_along(const CopyPlan& plan, const std::vector<Record>& told,
                               const World& world) {
  std::vector<Record> heard(told.size());
  std::vector<Message> messages = notices_along(plan);
  for (std::size_t i = 0; i < messages.size(); ++i) {
    messages[i].send = std::as_bytes(std::span(&told[i], 1));
    messages[i].receive = std::as_writable_bytes(std::span(&heard[i], 1));
  }
  Exchange(world, messages).run();
  return heard;
}

}  // namespace lbm::comm
