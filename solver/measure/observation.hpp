#pragma once

#include "solver/measure/readings.hpp"
#include "solver/measure/reduction.hpp"
#include "solver/state/block.hpp"
#include "solver/state/device_array.hpp"

namespace lbm::solver {

/// What is read off the present state: see Simulation for each.
class Observation {
 public:
  explicit Observation(const Block& block);

  Totals totals(const comm::World& world) const;
  double change(const comm::World& world, bool remember) const;
  std::vector<double> read_cells(const comm::Box& box, const comm::Index3& stride) const;
  std::vector<double> read_points(std::span<const comm::Index3> cells) const;

  /// The subsample as it was last remembered.
  DeviceArray remembered() const;

 private:
  std::optional<Fault> first_fault(const comm::World& world, std::int64_t diverged_from_end) const;
  void read_into(std::vector<double>& values, std::int64_t count, Arguments cells) const;

  const Block& block_;
  comm::SampleGrid residual_grid_;
  comm::Box own_samples_;
  Reduction over_cells_;
  Reduction over_samples_;
  cl::Buffer remembered_;
};

}  // namespace lbm::solver
