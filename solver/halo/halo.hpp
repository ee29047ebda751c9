#pragma once

#include <optional>

#include "comm/halo_plan.hpp"
#include "comm/transport/exchange.hpp"
#include "solver/device/phase_clock.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// Page-locked host memory, which a device copies several times as fast as any other.
class PinnedBytes {
 public:
  PinnedBytes(const Compute& compute, std::size_t size);
  ~PinnedBytes();
  PinnedBytes(const PinnedBytes&) = delete;
  PinnedBytes& operator=(const PinnedBytes&) = delete;

  std::span<std::byte> bytes() const { return bytes_; }

 private:
  cl::CommandQueue queue_;
  cl::Buffer buffer_;
  std::span<std::byte> bytes_;
};

/// Brings a state's ghost cells from the neighbours. Kernels enqueued between `pack` and `exchange`
/// run while the halos travel, since the copies have a queue of their own.
class Halo {
 public:
  Halo(Compute& compute, const Block& block, const std::vector<comm::HaloSide>& sides,
       const comm::World& world, PhaseClock& clock);

  void pack(int state);

  /// Returns once the halos are on the device and their unpacking is enqueued.
  void exchange(int state);

 private:
  // Messages that are copied together, so that small ones do not each pay for a command.
  struct Batch {
    std::size_t first_message = 0;
    std::size_t end_message = 0;
    std::size_t offset = 0;
    std::size_t bytes = 0;
    cl::Event on_host;
  };

  Compute& compute_;
  PhaseClock& clock_;
  cl::CommandQueue copy_queue_;
  std::int64_t items_ = 0;
  std::vector<Batch> batches_;
  std::vector<std::size_t> batch_of_message_;
  cl::Buffer sides_, components_, outgoing_, incoming_;
  std::optional<PinnedBytes> host_outgoing_;
  std::optional<PinnedBytes> host_incoming_;
  std::optional<comm::Exchange> exchange_;
  std::array<cl::Kernel, 2> pack_;
  std::array<cl::Kernel, 2> unpack_;
};

}  // namespace lbm::solver
