#pragma once

#include "solver/device/context.hpp"
#include "solver/device/numbers.hpp"

namespace lbm::solver {

/// A box of one component in a buffer.
struct DevicePatch {
  cl::Buffer buffer;
  std::int64_t first = 0;  ///< The element of the box's low corner.
  comm::Box box;
  comm::Index3 stride{};
};

/// A rank's part of a global array on the device, as checkpoints take and give it.
struct DeviceArray {
  io::ArraySpec spec;
  comm::Box owned;
  std::vector<std::vector<DevicePatch>> patches;  ///< For each component, those that cover `owned`.

  /// With no patches yet, unit scales and no offsets.
  static DeviceArray plain(std::string name, const comm::Index3& extent, io::NumberType type,
                           int components, const comm::Box& owned);

  /// Adds a box whose components lie one after another from an element of a buffer, x fastest.
  void add_packed(const cl::Buffer& buffer, std::int64_t first, const comm::Box& box);

  io::Array for_snapshot(const Context& context) const;

  /// Takes the snapshot's array of the same name, if it has one, and says whether it had.
  bool restore(const Context& context, const io::Snapshot& snapshot) const;
};

}  // namespace lbm::solver
