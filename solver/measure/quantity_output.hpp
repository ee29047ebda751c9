#pragma once

#include <optional>

#include "solver/device/pinned_bytes.hpp"
#include "solver/measure/readings.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// Has the device work out quantities as a file holds them, so that the host only passes them on.
class QuantityOutput {
 public:
  QuantityOutput(const Block& block, const Problem& problem);

  /// As Simulation::read_quantities.
  QuantityBytes read(std::span<const Quantity> quantities, const comm::SampleGrid& grid,
                     const comm::Box& points, const LookOutside& look_outside);

  /// `derive` runs kernels that end in store_columns, with the arguments that it is given.
  QuantityBytes fill(std::span<const Quantity> quantities, std::int64_t points, double lift,
                     const std::function<void(const Arguments&)>& derive);

 private:
  double offset_of(int quantity, double lift) const;
  cl::Buffer lend(const codegen::Table& table) const;

  const Block& block_;
  const Problem& problem_;
  cl::Buffer units_;
  std::optional<PinnedBytes> host_;
};

}  // namespace lbm::solver
