#pragma once

#include <CL/opencl.hpp>

#include <span>
#include <string>
#include <vector>

#include "codegen/kernel/kernel_spec.hpp"
#include "solver/device/device.hpp"
#include "solver/device/numbers.hpp"

namespace lbm::solver {

using Buffers = std::vector<cl::Buffer>;

/// An OpenCL error in words for the user.
std::string describe(const cl::Error& error, const Device& device);

/// A device with a block's program built for it, and the one queue in which all kernels run.
class Compute {
 public:
  Compute(Device device, codegen::KernelSpec spec, bool profile);
  ~Compute();
  Compute(const Compute&) = delete;
  Compute& operator=(const Compute&) = delete;

  const Device& device() const { return device_; }
  const codegen::KernelSpec& spec() const { return spec_; }
  io::NumberType real() const { return real_type(spec_.format.precision); }
  const cl::Context& context() const { return context_; }
  const cl::CommandQueue& queue() const { return queue_; }
  std::int64_t allocated_bytes() const { return allocated_bytes_; }
  std::string compiler_report() const;

  /// Filled with zeros.
  cl::Buffer allocate(std::int64_t bytes);

  template <typename Item>
  cl::Buffer upload(const std::vector<Item>& items) {
    cl::Buffer buffer = allocate(static_cast<std::int64_t>(items.size() * sizeof(Item)));
    write(buffer, std::as_bytes(std::span(items)));
    return buffer;
  }

  /// As the kernels' cell_index.
  Bytes index_bytes(std::span<const std::int64_t> indices) const;

  /// A buffer for passing traffic, which stays until a larger one is asked for.
  const cl::Buffer& staging(std::int64_t bytes);

  /// Both wait for the queue.
  void write(const cl::Buffer& buffer, std::span<const std::byte> bytes,
             std::int64_t offset = 0) const;
  void read(const cl::Buffer& buffer, std::span<std::byte> bytes, std::int64_t offset = 0) const;

  /// A kernel with its arguments set. Buffers stand for several, and Bytes for a vector of reals.
  template <typename... Arguments>
  cl::Kernel kernel(const char* name, const Arguments&... arguments) const {
    cl::Kernel bound(program_, name);
    cl_uint next = 0;
    (set_argument(bound, next, arguments), ...);
    return bound;
  }

  /// For a kernel that takes any work-group size, and ignores the items beyond its count.
  void run(const cl::Kernel& kernel, std::int64_t items, cl::Event* done = nullptr) const;

  void run_groups(const cl::Kernel& kernel, const comm::Index3& groups, int group_items,
                  cl::Event* done = nullptr) const;

 private:
  template <typename Argument>
  static void set_argument(cl::Kernel& kernel, cl_uint& next, const Argument& argument) {
    if constexpr (std::is_same_v<Argument, Buffers>) {
      for (const cl::Buffer& buffer : argument) kernel.setArg(next++, buffer);
    } else if constexpr (std::is_same_v<Argument, Bytes>) {
      kernel.setArg(next++, argument.size(), argument.data());
    } else {
      kernel.setArg(next++, argument);
    }
  }

  Device device_;
  codegen::KernelSpec spec_;
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
  cl::Buffer staging_;
  std::int64_t staging_bytes_ = 0;
  std::int64_t allocated_bytes_ = 0;
};

inline cl_int4 int4_of(const comm::Index3& index) {
  return {{static_cast<cl_int>(index[0]), static_cast<cl_int>(index[1]),
           static_cast<cl_int>(index[2]), 0}};
}

template <typename Number>
cl_uint uint_of(Number number) {
  return static_cast<cl_uint>(number);
}

/// How many cells go between host and device at a time.
constexpr std::int64_t cells_per_transfer = 1 << 18;

}  // namespace lbm::solver
