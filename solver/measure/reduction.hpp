#pragma once

#include "comm/exact_sum.hpp"
#include "solver/device/compute.hpp"

namespace lbm::solver {

struct Reduced {
  std::array<std::int64_t, codegen::KernelSpec::maximum_count> maxima{};
  std::vector<comm::ExactSum> sums;
};

/// Two stages on the device that reduce each of several ranges of items to one row.
class Reduction {
 public:
  /// Range i runs from starts[i] up to starts[i + 1].
  Reduction(Compute& compute, const std::vector<std::int64_t>& starts);

  /// Runs a first-stage kernel, whose first two arguments this supplies, and then the second stage.
  template <typename... Arguments>
  std::vector<Reduced> run(const char* name, const Arguments&... arguments) const {
    return finish(compute_.kernel(name, group_starts_, rows_, arguments...));
  }

 private:
  std::vector<Reduced> finish(const cl::Kernel& first_stage) const;

  Compute& compute_;
  std::int64_t range_count_;
  std::int64_t row_size_;
  std::int64_t group_count_ = 0;
  cl::Buffer group_starts_;
  cl::Buffer row_starts_;
  cl::Buffer rows_;
  cl::Buffer results_;
};

}  // namespace lbm::solver
