#pragma once

#include "solver/device/context.hpp"

namespace lbm::solver {

/// Page-locked host memory, which a device copies several times as fast as any other.
class PinnedBytes {
 public:
  PinnedBytes(const Context& context, std::size_t size);

  /// Locks memory that the caller owns, and may overwrite it at first.
  PinnedBytes(const Context& context, std::span<std::byte> memory);

  ~PinnedBytes();
  PinnedBytes(const PinnedBytes&) = delete;
  PinnedBytes& operator=(const PinnedBytes&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  PinnedBytes(const Context& context, std::size_t size, cl_mem_flags flags, void* memory);

  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::span<std::byte> bytes_;
};

}  // namespace lbm::solver
