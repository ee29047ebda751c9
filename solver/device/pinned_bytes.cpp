#include "solver/device/pinned_bytes.hpp"

namespace lbm::solver {

PinnedBytes::PinnedBytes(const Context& context, std::size_t size)
    : PinnedBytes(context, size, CL_MEM_ALLOC_HOST_PTR, nullptr) {}

PinnedBytes::PinnedBytes(const Context& context, std::span<std::byte> memory)
    : PinnedBytes(context, memory.size(), CL_MEM_USE_HOST_PTR, memory.data()) {}

// While a buffer is mapped its bytes are the host's, and copies may use them like any others.
PinnedBytes::PinnedBytes(const Context& context, std::size_t size, cl_mem_flags flags, void* memory)
    : queue_(context.queue()), buffer_(context.handle(), flags, size, memory) {
  void* mapped = queue_.enqueueMapBuffer(buffer_, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, size);
  bytes_ = {static_cast<std::byte*>(mapped), size};
}

PinnedBytes::~PinnedBytes() {
  clEnqueueUnmapMemObject(queue_(), buffer_(), bytes_.data(), 0, nullptr, nullptr);
  clFinish(queue_());
}

}  // namespace lbm::solver
