#pragma once

#include <CL/opencl.hpp>

#include <span>
#include <string>
#include <vector>

#include "comm/failure.hpp"
#include "solver/device/device.hpp"

namespace lbm::solver {

using Buffers = std::vector<cl::Buffer>;
using Events = std::vector<cl::Event>;

/// An OpenCL error in words for the user.
std::string describe(const cl::Error& error, const Device& device);

/// Does the work, and turns an OpenCL error into a Failure.
template <typename Work>
auto on_device(const Device& device, Work work) {
  try {
    return work();
  } catch (const cl::Error& error) {
    throw Failure(describe(error, device));
  }
}

/// Collective. World::together for such work.
inline void together_on(const Device& device, const comm::World& world,
                        const std::function<void()>& work) {
  world.together([&] { on_device(device, work); });
}

/// Throws a Failure with the compiler's words.
cl::Program build_program(const cl::Context& context, const Device& device,
                          const std::string& source);

/// A device, its memory, and the one queue in which all kernels run.
class Context {
 public:
  Context(Device device, bool profile);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Device& device() const { return device_; }
  bool is_profiled() const { return profile_; }
  const cl::Context& handle() const { return handle_; }
  const cl::CommandQueue& queue() const { return queue_; }

  /// Another queue, for copies that run beside the kernels.
  cl::CommandQueue make_queue() const;

  cl::Program build(const std::string& source) const {
    return build_program(handle_, device_, source);
  }

  /// Filled with zeros, and counted in allocated_bytes.
  cl::Buffer allocate(std::int64_t bytes);

  /// The same for a buffer that may not last, and is not counted.
  cl::Buffer borrow(std::int64_t bytes);

  /// A borrowed buffer that holds these.
  cl::Buffer lend(std::span<const std::byte> bytes);

  template <typename Items>
  cl::Buffer upload(const Items& items) {
    const auto bytes = std::as_bytes(std::span(items));
    cl::Buffer buffer = allocate(std::ssize(bytes));
    write(buffer, bytes);
    return buffer;
  }

  /// A buffer for passing traffic, which stays until a larger one is asked for.
  const cl::Buffer& staging(std::int64_t bytes);

  std::int64_t allocated_bytes() const { return allocated_bytes_; }

  void clear(const cl::Buffer& buffer);

  /// Both wait for the queue.
  void write(const cl::Buffer& buffer, std::span<const std::byte> bytes,
             std::int64_t offset = 0) const;
  void read(const cl::Buffer& buffer, std::span<std::byte> bytes, std::int64_t offset = 0) const;

  /// The items in a group of a kernel that takes any number.
  int usual_group() const;

 private:
  Device device_;
  bool profile_;
  cl::Context handle_;
  cl::CommandQueue queue_;
  cl::Kernel clear_;
  cl::Buffer staging_;
  std::int64_t staging_bytes_ = 0;
  std::int64_t allocated_bytes_ = 0;
};

/// How many cells go between host and device at a time.
constexpr std::int64_t cells_per_transfer = 1 << 18;

}  // namespace lbm::solver
