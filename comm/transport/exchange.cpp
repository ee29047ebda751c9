#include "comm/transport/exchange.hpp"

#include <limits>
#include <stdexcept>
#include <utility>

#include "comm/failure.hpp"

namespace lbm::comm {
namespace {

int tag_of(const Offset& travel) {
  return (travel[2] + 1) * 9 + (travel[1] + 1) * 3 + travel[0] + 1;
}

}  // namespace

Exchange::Exchange(const World& world, std::vector<Message> messages)
    : communicator_(world.communicator()),
      messages_(std::move(messages)),
      receives_(messages_.size(), MPI_REQUEST_NULL),
      sends_(messages_.size(), MPI_REQUEST_NULL) {
  for (const Message& message : messages_) {
    if (std::max(message.send.size(), message.receive.size()) > std::numeric_limits<int>::max()) {
      throw Failure(
          "A face of a block needs a message of more than 2 GiB, which MPI cannot send. Cut the "
          "grid along more axes with domain.decomposition.");
    }
  }
}

void Exchange::post_receives() {
  for (std::size_t i = 0; i < messages_.size(); ++i) {
    const Message& message = messages_[i];
    MPI_Irecv(message.receive.data(), static_cast<int>(message.receive.size()), MPI_BYTE,
              message.rank, tag_of(reversed(message.direction)), communicator_, &receives_[i]);
  }
}

void Exchange::send(std::size_t message) {
  const Message& outgoing = messages_.at(message);
  MPI_Isend(outgoing.send.data(), static_cast<int>(outgoing.send.size()), MPI_BYTE, outgoing.rank,
            tag_of(outgoing.direction), communicator_, &sends_[message]);
}

std::size_t Exchange::wait_for_arrival() {
  int arrived = MPI_UNDEFINED;
  MPI_Waitany(static_cast<int>(receives_.size()), receives_.data(), &arrived, MPI_STATUS_IGNORE);
  if (arrived == MPI_UNDEFINED) throw std::logic_error("no message is on its way");
  return arrived;
}

void Exchange::wait() {
  MPI_Waitall(static_cast<int>(receives_.size()), receives_.data(), MPI_STATUSES_IGNORE);
  MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
}

}  // namespace lbm::comm
