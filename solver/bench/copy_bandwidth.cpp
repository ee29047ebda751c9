#include "solver/bench/copy_bandwidth.hpp"

#include <fmt/format.h>

#include <CL/opencl.hpp>
#include <algorithm>
#include <bit>
#include <functional>

#include "comm/failure.hpp"
#include "solver/bench/timing.hpp"
#include "solver/device/context.hpp"

namespace lbm::solver {
namespace {

// A GPU likes neighbouring items on neighbouring values, and a CPU one long run for each item,
// stored past the cache.
constexpr const char* copy_source = R"(
kernel void fill(global uint* to) {
  const size_t i = get_global_id(0);
  to[i] = (uint)i * 2654435761u;
}
kernel void copy_16(global const uint4* restrict from, global uint4* restrict to) {
  to[get_global_id(0)] = from[get_global_id(0)];
}
kernel void copy_32(global const uint4* restrict from, global uint4* restrict to) {
  const size_t i = get_global_id(0) + get_group_id(0) * get_local_size(0);
  const uint4 first = from[i], second = from[i + get_local_size(0)];
  to[i] = first;
  to[i + get_local_size(0)] = second;
}
kernel void copy_65536(global const uint16* restrict from, global uint16* restrict to) {
  const size_t start = get_global_id(0) * 1024;
  for (size_t i = start; i < start + 1024; ++i) {
#if defined(__clang__) && (defined(__x86_64__) || defined(__aarch64__))
    __builtin_nontemporal_store(from[i], to + i);
#else
    to[i] = from[i];
#endif
  }
}
)";

std::size_t copied_bytes(const DeviceChoice& choice) {
  constexpr std::int64_t mebibyte = 1 << 20;
  const Device& device = choice.device;
  const std::int64_t wanted =
      device.is_gpu ? 4096 * mebibyte : std::max(256 * mebibyte, 8 * device.cache_bytes);
  const std::int64_t room = std::min(wanted, device.memory_bytes / 4) / choice.sharers;
  return std::bit_floor<std::size_t>(std::min(room, device.largest_buffer_bytes));
}

class Copier {
 public:
  Copier(const Device& device, std::size_t bytes)
      : context_(cl::Device(device.id, true)),
        queue_(context_),
        program_(build_program(context_, device, copy_source)),
        from_(context_, CL_MEM_READ_WRITE, bytes),
        to_(context_, CL_MEM_READ_WRITE, bytes),
        bytes_(bytes) {
    cl::Kernel fill(program_, "fill");
    fill.setArg(0, from_);
    queue_.enqueueNDRangeKernel(fill, cl::NullRange, bytes / 4);
    queue_.finish();
  }

  /// With no bytes per item, the driver's own copy.
  struct Way {
    std::size_t bytes_per_item = 0;
    std::int64_t work_group = 1;
  };

  double seconds_per_copy(const Way& way, int copies) {
    cl::Kernel kernel;
    if (way.bytes_per_item > 0) {
      kernel = cl::Kernel(program_, fmt::format("copy_{}", way.bytes_per_item).c_str());
      kernel.setArg(0, from_);
      kernel.setArg(1, to_);
    }
    const Stopwatch watch;
    for (int copy = 0; copy < copies; ++copy) {
      if (way.bytes_per_item == 0) {
        queue_.enqueueCopyBuffer(from_, to_, 0, 0, bytes_);
      } else {
        queue_.enqueueNDRangeKernel(kernel, cl::NullRange, bytes_ / way.bytes_per_item,
                                    way.work_group);
      }
    }
    queue_.finish();
    return watch.seconds() / copies;
  }

 private:
  cl::Context context_;
  cl::CommandQueue queue_;
  cl::Program program_;
  cl::Buffer from_;
  cl::Buffer to_;
  std::size_t bytes_;
};

void copy_together(const Device& device, const comm::World& world,
                   const std::function<void()>& work) {
  world.together([&] {
    try {
      work();
    } catch (const cl::Error& error) {
      throw Failure(fmt::format(
          "{}: the copy benchmark failed in {} with OpenCL error {}. Check that no other program "
          "holds the device's memory.",
          device.name, error.what(), error.err()));
    }
  });
}

}  // namespace

double copy_bandwidth(const DeviceChoice& choice, const comm::World& world) {
  const Device& device = choice.device;
  const bool on_gpu = world.any(device.is_gpu);
  const std::int64_t largest_group = world.min(device.largest_work_group);
  const std::size_t bytes = copied_bytes(choice);
  std::optional<Copier> copier;
  copy_together(device, world, [&] { copier.emplace(device, bytes); });

  using Ways = std::vector<Copier::Way>;
  const Ways ways = on_gpu ? Ways{{}, {16, 128}, {16, 256}, {16, 512}, {32, 128}, {32, 256}}
                           : Ways{{}, {16, 256}, {65536, 1}};
  const auto moved = static_cast<double>(world.sum(static_cast<std::int64_t>(2 * bytes)));
  double best = 0;
  for (const Copier::Way& way : ways) {
    if (way.work_group > largest_group) continue;
    std::vector<double> samples(on_gpu ? 5 : 3);
    copy_together(device, world, [&] { copier->seconds_per_copy(way, 1); });
    for (double& sample : samples) {
      copy_together(device, world, [&] { sample = copier->seconds_per_copy(way, on_gpu ? 4 : 1); });
      sample = world.max(sample);
    }
    best = std::max(best, 1e-9 * moved / median(samples));
  }
  return best;
}

}  // namespace lbm::solver
