#pragma once

#include <memory>

#include "comm/transport/handle_socket.hpp"
#include "solver/device/context.hpp"

namespace lbm::solver {

/// Device memory that several processes can use in turn. OpenCL can import it
/// (cl_khr_external_memory) but not export it, so NVIDIA's libcuda allocates it. Every call may
/// throw a Failure.
class ExternalMemory {
 public:
  explicit ExternalMemory(const Context& context);
  ~ExternalMemory();
  ExternalMemory(const ExternalMemory&) = delete;
  ExternalMemory& operator=(const ExternalMemory&) = delete;

  /// The least size that can be allocated and holds these bytes.
  std::int64_t allocation_size(std::int64_t bytes) const;

  /// On our device.
  comm::Handle allocate(std::int64_t bytes);

  cl::Buffer import(comm::Handle handle, std::int64_t bytes) const;

  /// Kernels may use imported buffers only between these two, which go into the context's queue.
  void acquire(const Buffers& buffers) const;
  cl::Event release(const Buffers& buffers) const;

 private:
  struct Driver;

  const Context& context_;
  std::unique_ptr<Driver> driver_;
  std::vector<std::uint64_t> allocations_;
};

}  // namespace lbm::solver
