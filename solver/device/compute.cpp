#include "solver/device/compute.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <algorithm>
#include <memory>

#include "comm/failure.hpp"

namespace lbm::solver {
namespace {

// Up to the end of its line.
std::string_view line_around(std::string_view text, std::size_t place) {
  return place == std::string_view::npos ? "" : text.substr(place, text.find('\n', place) - place);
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

Compute::Compute(Device device, codegen::KernelSpec spec, bool profile)
    : device_(std::move(device)), spec_(std::move(spec)), context_(cl::Device(device_.id, true)) {
  if (spec_.format.precision == codegen::Precision::f64 && !device_.has_double) {
    throw Failure(
        device_.name +
        " has no double precision. Set method.precision to single, or choose another device");
  }
  queue_ = cl::CommandQueue(context_, profile ? CL_QUEUE_PROFILING_ENABLE : 0);
  program_ = cl::Program(context_, codegen::generate_program(spec_));
  const bool is_nvidia = device_.platform.find("NVIDIA") != std::string::npos;
  try {
    program_.build(is_nvidia ? "-cl-std=CL1.2 -w -cl-nv-verbose" : "-cl-std=CL1.2 -w");
  } catch (const cl::BuildError& error) {
    const std::string log = error.getBuildLog().empty() ? "" : error.getBuildLog().front().second;
    throw Failure(
        fmt::format("the kernels did not build on {}. Check the driver, or choose another device; "
                    "--emit-kernel prints their text. The compiler said:\n{}",
                    device_.name, log.substr(0, 2000)));
  }
}

// Some drivers crash if a process ends while their threads still work.
Compute::~Compute() { clFinish(queue_()); }

std::string Compute::compiler_report() const {
  const std::string log = program_.getBuildInfo<CL_PROGRAM_BUILD_LOG>().front().second;
  const std::size_t entry = log.find("'step_cells'");
  const std::size_t used = log.find("Used ", entry);
  if (used == std::string::npos) return "";
  const std::string_view registers = line_around(log, used + 5);
  const std::string_view spills = line_around(log, log.find("frame, ", entry) + 7);
  return fmt::format("{}, {}", registers.substr(0, registers.find(',')),
                     spills.substr(0, spills.find(',')));
}

cl::Buffer Compute::allocate(std::int64_t bytes) {
  // OpenCL has no empty buffers.
  constexpr std::int64_t word = sizeof(cl_uint4);
  bytes = std::max<std::int64_t>((bytes + word - 1) / word, 8) * word;
  if (bytes > device_.largest_buffer_bytes) {
    throw Failure(fmt::format(
        "one array of this block takes {} MiB, and {} allows {} MiB. Use more ranks or fewer cells",
        bytes >> 20, device_.name, device_.largest_buffer_bytes >> 20));
  }
  cl::Buffer buffer(context_, CL_MEM_READ_WRITE, bytes);
  if (!device_.is_gpu) ask_for_huge_pages(queue_, buffer, bytes);
  run(kernel("clear_buffer", buffer, cl_long{bytes / word}), bytes / word);
  allocated_bytes_ += bytes;
  return buffer;
}

Bytes Compute::index_bytes(std::span<const std::int64_t> indices) const {
  const auto copied = [](auto bytes) { return Bytes(bytes.begin(), bytes.end()); };
  if (spec_.layout.has_long_indices()) return copied(std::as_bytes(indices));
  const std::vector<cl_int> narrow(indices.begin(), indices.end());
  return copied(std::as_bytes(std::span(narrow)));
}

const cl::Buffer& Compute::staging(std::int64_t bytes) {
  if (bytes > staging_bytes_) {
    allocated_bytes_ -= staging_bytes_;
    staging_ = allocate(bytes);
    staging_bytes_ = static_cast<std::int64_t>(staging_.getInfo<CL_MEM_SIZE>());
  }
  return staging_;
}

void Compute::write(const cl::Buffer& buffer, std::span<const std::byte> bytes,
                    std::int64_t offset) const {
  if (!bytes.empty())
    queue_.enqueueWriteBuffer(buffer, CL_TRUE, offset, bytes.size(), bytes.data());
}

void Compute::read(const cl::Buffer& buffer, std::span<std::byte> bytes,
                   std::int64_t offset) const {
  if (!bytes.empty()) queue_.enqueueReadBuffer(buffer, CL_TRUE, offset, bytes.size(), bytes.data());
}

void Compute::run(const cl::Kernel& kernel, std::int64_t items, cl::Event* done) const {
  const std::int64_t group = std::min<std::int64_t>(128, device_.largest_work_group);
  if (items > 0)
    run_groups(kernel, {(items + group - 1) / group, 1, 1}, static_cast<int>(group), done);
}

void Compute::run_groups(const cl::Kernel& kernel, const comm::Index3& groups, int group_items,
                         cl::Event* done) const {
  queue_.enqueueNDRangeKernel(kernel, cl::NullRange,
                              cl::NDRange(groups[0] * group_items, groups[1], groups[2]),
                              cl::NDRange(group_items, 1, 1), nullptr, done);
}

}  // namespace lbm::solver
