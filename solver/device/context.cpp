#include "solver/device/context.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <memory>

namespace lbm::solver {
namespace {

// In place of clEnqueueFillBuffer, which faults on NVIDIA's driver in buffers of several GiB.
constexpr const char* clearing_source = R"(
kernel void clear_buffer(global uint4* words, long count) {
  const long word = get_global_id(0);
  if (word < count) words[word] = 0;
})";

constexpr std::int64_t cleared_word = sizeof(cl_uint4);

std::int64_t size_of_buffer(const cl::Buffer& buffer) {
  return static_cast<std::int64_t>(buffer.getInfo<CL_MEM_SIZE>());
}

// A step walks through dozens of arrays at once, which small pages make slow on a CPU.
void ask_for_huge_pages(const cl::CommandQueue& queue, const cl::Buffer& buffer,
                        std::size_t bytes) {
  constexpr std::size_t huge_page = 2 << 20;
  if (bytes < 4 * huge_page) return;
  void* mapped = queue.enqueueMapBuffer(buffer, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION, 0, bytes);
  void* start = mapped;
  std::align(huge_page, huge_page, start, bytes);
  madvise(start, bytes / huge_page * huge_page, MADV_HUGEPAGE);  // Only advice: it may be refused.
  queue.enqueueUnmapMemObject(buffer, mapped);
}

}  // namespace

std::string describe(const cl::Error& error, const Device& device) {
  const bool lacks_memory = error.err() == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
                            error.err() == CL_OUT_OF_HOST_MEMORY ||
                            error.err() == CL_OUT_OF_RESOURCES;
  return fmt::format(
      "{}: {} failed with OpenCL error {}. {}", device.name, error.what(), error.err(),
      lacks_memory
          ? "The device or the host has run out of memory: end other programs that use it, or "
            "use more GPUs, fewer cells or a lower precision"
          : "Check the driver, or choose another device with --device");
}

cl::Program build_program(const cl::Context& context, const Device& device,
                          const std::string& source) {
  const bool is_nvidia = device.platform.find("NVIDIA") != std::string::npos;
  // PoCL's build fails if another process replaces the same program in its cache just then.
  for (int tries_left = device.is_pocl() ? 4 : 1;;) {
    cl::Program program(context, source);
    try {
      program.build(is_nvidia ? "-cl-std=CL1.2 -w -cl-nv-verbose" : "-cl-std=CL1.2 -w");
      return program;
    } catch (const cl::BuildError& error) {
      if (--tries_left > 0) continue;
      const std::string log = error.getBuildLog().empty() ? "" : error.getBuildLog().front().second;
      throw Failure(fmt::format(
          "the kernels did not build on {}. Check the driver, or choose another device; "
          "--emit-kernel prints their text. The compiler said:\n{}",
          device.name, log.substr(0, 2000)));
    }
  }
}

Context::Context(Device device, bool profile)
    : device_(std::move(device)),
      profile_(profile),
      handle_(cl::Device(device_.id, true)),
      queue_(make_queue()),
      clear_(build(clearing_source), "clear_buffer") {}

// Some drivers crash if a process ends while their threads still work.
Context::~Context() { clFinish(queue_()); }

cl::CommandQueue Context::make_queue() const {
  return cl::CommandQueue(handle_, profile_ ? CL_QUEUE_PROFILING_ENABLE : 0);
}

cl::Buffer Context::borrow(std::int64_t bytes) {
  // OpenCL has no empty buffers.
  bytes = std::max<std::int64_t>((bytes + cleared_word - 1) / cleared_word, 8) * cleared_word;
  if (bytes > device_.largest_buffer_bytes) {
    throw Failure(fmt::format(
        "one array of this block takes {} MiB, and {} allows {} MiB. Use more ranks or fewer cells",
        bytes >> 20, device_.name, device_.largest_buffer_bytes >> 20));
  }
  cl::Buffer buffer(handle_, CL_MEM_READ_WRITE, bytes);
  if (!device_.is_gpu) ask_for_huge_pages(queue_, buffer, bytes);
  clear(buffer);
  return buffer;
}

cl::Buffer Context::lend(std::span<const std::byte> bytes) {
  cl::Buffer buffer = borrow(std::ssize(bytes));
  write(buffer, bytes);
  return buffer;
}

cl::Buffer Context::allocate(std::int64_t bytes) {
  cl::Buffer buffer = borrow(bytes);
  allocated_bytes_ += size_of_buffer(buffer);
  return buffer;
}

const cl::Buffer& Context::staging(std::int64_t bytes) {
  if (bytes > staging_bytes_) {
    allocated_bytes_ -= staging_bytes_;
    staging_ = allocate(bytes);
    staging_bytes_ = size_of_buffer(staging_);
  }
  return staging_;
}

void Context::clear(const cl::Buffer& buffer) {
  const cl_long words = size_of_buffer(buffer) / cleared_word;
  const int group = usual_group();
  clear_.setArg(0, buffer);
  clear_.setArg(1, words);
  queue_.enqueueNDRangeKernel(clear_, cl::NullRange,
                              cl::NDRange((words + group - 1) / group * group), cl::NDRange(group));
}

void Context::write(const cl::Buffer& buffer, std::span<const std::byte> bytes,
                    std::int64_t offset) const {
  if (!bytes.empty())
    queue_.enqueueWriteBuffer(buffer, CL_TRUE, offset, bytes.size(), bytes.data());
}

void Context::read(const cl::Buffer& buffer, std::span<std::byte> bytes,
                   std::int64_t offset) const {
  if (!bytes.empty()) queue_.enqueueReadBuffer(buffer, CL_TRUE, offset, bytes.size(), bytes.data());
}

int Context::usual_group() const {
  return static_cast<int>(std::min<std::int64_t>(128, device_.largest_work_group));
}

}  // namespace lbm::solver
