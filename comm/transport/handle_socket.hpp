#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <utility>

namespace lbm::comm {

/// Owns a file descriptor.
class Handle {
 public:
  explicit Handle(int descriptor = -1) : descriptor_(descriptor) {}
  Handle(Handle&& other) noexcept : descriptor_(other.release()) {}
  Handle& operator=(Handle&&) = delete;
  ~Handle();

  int get() const { return descriptor_; }
  Handle duplicate() const;
  int release() { return std::exchange(descriptor_, -1); }

 private:
  int descriptor_;
};

/// Passes file descriptors to and from one other process of the node, which MPI cannot do. Its name
/// is in no file system, so nothing outlives the process. No call waits; each throws a Failure.
class HandleSocket {
 public:
  struct Address {
    sockaddr_un name{};
    socklen_t size = sizeof name;
  };

  HandleSocket();

  const Address& address() const { return address_; }
  void send(const Handle& handle, Address to) const;

  /// What `from` has sent before. Refuses anything from elsewhere.
  Handle receive(const Address& from) const;

 private:
  Handle socket_;
  Address address_;
};

}  // namespace lbm::comm
