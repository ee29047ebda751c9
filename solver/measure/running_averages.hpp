#pragma once

#include "solver/state/block.hpp"
#include "solver/state/device_array.hpp"

namespace lbm::solver {

/// Each cell's sums over the samples so far, on the device, in double precision where it has that.
class RunningAverages {
 public:
  RunningAverages(Compute& compute, const Block& block);

  void sample();
  std::int64_t samples() const { return samples_; }
  std::array<std::int64_t, 2> steps() const { return steps_; }

  /// As Simulation::read_averages.
  std::vector<double> read(const comm::Box& box) const;

  void save(io::Snapshot& snapshot) const;
  void restore(const io::Snapshot& snapshot);

 private:
  Compute& compute_;
  const Block& block_;
  DeviceArray sums_;
  std::int64_t samples_ = 0;
  std::array<std::int64_t, 2> steps_{};  ///< Of the first sample and the last.
};

}  // namespace lbm::solver
