#include "comm/transport/exchange.hpp"

#include <limits>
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

void Exchange::send_all() {
  for (std::size_t message = 0; message < messages_.size(); ++message) send(message);
}

std::vector<int> Exchange::completed(decltype(&MPI_Testsome) complete) {
  std::vector<int> arrived(receives_.size());
  if (arrived.empty()) return arrived;
  int count = 0;
  complete(static_cast<int>(receives_.size()), receives_.data(), &count, arrived.data(),
           MPI_STATUSES_IGNORE);
  arrived.resize(count == MPI_UNDEFINED ? 0 : count);
  std::ranges::sort(arrived);
  return arrived;
}

std::vector<int> Exchange::arrivals() { return completed(MPI_Testsome); }

std::vector<int> Exchange::wait_for_arrivals() { return completed(MPI_Waitsome); }

void Exchange::wait() {
  MPI_Waitall(static_cast<int>(receives_.size()), receives_.data(), MPI_STATUSES_IGNORE);
  MPI_Waitall(static_cast<int>(sends_.size()), sends_.data(), MPI_STATUSES_IGNORE);
}

void Exchange::run() {
  post_receives();
  send_all();
  wait();
}

std::vector<Message> notices_along(const CopyPlan& plan) {
  std::vector<Message> messages;
  messages.reserve(plan.routes.size());
  for (const Route& route : plan.routes) messages.push_back({route.direction, route.rank});
  return messages;
}

}  // namespace lbm::comm
