#pragma once

#include <optional>

#include "solver/device/pinned_bytes.hpp"
#include "solver/measure/readings.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// Quantities in the device's staging buffer, until that is next used.
// NOLINTNEXTLINE(bugprone-exception-escape): opencl.hpp moves its handles this way.
struct StagedQuantities {
  cl::Buffer buffer;
  std::vector<std::int64_t> starts;  ///< In bytes, and then the end.
};

/// Has the device work out quantities as a file holds them, so that the host only passes them on.
class QuantityOutput {
 public:
  QuantityOutput(const Block& block, const Problem& problem);

  /// As Level::read_quantities.
  QuantityBytes read(std::span<const Quantity> quantities, const comm::SampleGrid& grid,
                     const comm::Box& points, const LookOutside& look_outside);

  /// The same, left on the device.
  StagedQuantities stage(std::span<const Quantity> quantities, const comm::SampleGrid& grid,
                         const comm::Box& points, const LookOutside& look_outside);

  /// `derive` runs kernels that end in store_columns, with the arguments that it is given.
  QuantityBytes fill(std::span<const Quantity> quantities, std::int64_t points, double lift,
                     const std::function<void(const Arguments&)>& derive);

  /// A cell's value in the case's units is its offset, plus its unit times what the lattice holds.
  double offset_of(int quantity, double lift) const;
  double unit_of(int value) const;

 private:
  StagedQuantities stage_columns(std::span<const Quantity> quantities, std::int64_t points,
                                 double lift, const std::function<void(const Arguments&)>& derive);
  QuantityBytes fetch(const StagedQuantities& staged, std::span<const Quantity> quantities,
                      std::int64_t points, double lift);

  const Block& block_;
  const Problem& problem_;
  cl::Buffer units_;
  std::optional<PinnedBytes> host_;
};

}  // namespace lbm::solver
