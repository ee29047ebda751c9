#include "comm/transport/handle_socket.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstring>

#include "comm/failure.hpp"

namespace lbm::comm {
namespace {

void require_socket_call(bool has_worked) {
  if (has_worked) return;
  throw Failure(fmt::format("the ranks cannot pass memory through a local socket ({})",
                            std::strerror(errno)));
}

/// One byte, and room for a descriptor beside it.
struct Datagram {
  explicit Datagram(HandleSocket::Address& peer) {
    message.msg_name = &peer.name;
    message.msg_namelen = peer.size;
    message.msg_iov = &payload;
    message.msg_iovlen = 1;
    message.msg_control = control.data();
    message.msg_controllen = control.size();
  }

  char byte = 0;
  iovec payload{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr message{};
};

}  // namespace

Handle::~Handle() {
  if (descriptor_ >= 0) close(descriptor_);
}

Handle Handle::duplicate() const { return Handle(dup(descriptor_)); }

HandleSocket::HandleSocket()
    : socket_(socket(AF_UNIX, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)) {
  require_socket_call(socket_.get() >= 0);
  address_.name.sun_family = AF_UNIX;
  auto* name = reinterpret_cast<sockaddr*>(&address_.name);
  // Given no name, Linux chooses a free one in its abstract namespace.
  require_socket_call(bind(socket_.get(), name, sizeof(sa_family_t)) == 0);
  require_socket_call(getsockname(socket_.get(), name, &address_.size) == 0);
}

void HandleSocket::send(const Handle& handle, Address to) const {
  Datagram datagram(to);
  cmsghdr* header = CMSG_FIRSTHDR(&datagram.message);
  header->cmsg_len = CMSG_LEN(sizeof(int));
  header->cmsg_level = SOL_SOCKET;
  header->cmsg_type = SCM_RIGHTS;
  const int descriptor = handle.get();
  std::memcpy(CMSG_DATA(header), &descriptor, sizeof descriptor);
  require_socket_call(sendmsg(socket_.get(), &datagram.message, 0) == 1);
}

Handle HandleSocket::receive(const Address& from) const {
  Address sender;
  Datagram datagram(sender);
  require_socket_call(recvmsg(socket_.get(), &datagram.message, MSG_CMSG_CLOEXEC) == 1);
  int descriptor = -1;
  const cmsghdr* header = CMSG_FIRSTHDR(&datagram.message);
  if (header != nullptr && header->cmsg_type == SCM_RIGHTS) {
    std::memcpy(&descriptor, CMSG_DATA(header), sizeof descriptor);
  }
  Handle handle(descriptor);
  if (descriptor < 0 || datagram.message.msg_namelen != from.size ||
      std::memcmp(&sender.name, &from.name, from.size) != 0) {
    throw Failure("a rank's local socket received something else than its neighbour's memory");
  }
  return handle;
}

}  // namespace lbm::comm
