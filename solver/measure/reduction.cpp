#include "solver/measure/reduction.hpp"

#include <algorithm>

namespace lbm::solver {

Reduction::Reduction(Compute& compute, const std::vector<std::int64_t>& starts)
    : compute_(compute),
      range_count_(std::ssize(starts) - 1),
      row_size_(codegen::KernelSpec::maximum_count + 3 * compute.spec().sum_count()) {
  // Enough groups to fill the device, but none so small that joining its items is most of its work.
  const std::int64_t most_groups = 16 * std::int64_t{compute.device().compute_units};
  const std::int64_t group_size =
      std::max<std::int64_t>(4 * compute.spec().shape.reduction_groups[0],
                             ((starts.back() - starts.front()) / most_groups + 255) / 256 * 256);
  std::vector<std::int64_t> group_starts;
  std::vector<std::int64_t> row_starts{0};
  for (std::int64_t range = 0; range < range_count_; ++range) {
    for (std::int64_t item = starts[range]; item < starts[range + 1]; item += group_size) {
      group_starts.push_back(item);
    }
    row_starts.push_back(std::ssize(group_starts));
  }
  group_count_ = std::ssize(group_starts);
  group_starts.push_back(starts.back());
  group_starts_ = compute.upload(group_starts);
  row_starts_ = compute.upload(row_starts);
  rows_ = compute.allocate(group_count_ * row_size_ * std::int64_t{sizeof(cl_long)});
  results_ = compute.allocate(range_count_ * row_size_ * std::int64_t{sizeof(cl_long)});
}

std::vector<Reduced> Reduction::finish(const cl::Kernel& first_stage) const {
  std::vector<std::int64_t> rows(range_count_ * row_size_);
  if (group_count_ > 0) {
    const auto& [first_items, second_items] = compute_.spec().shape.reduction_groups;
    const cl::Kernel second_stage = compute_.kernel("join_rows", row_starts_, results_, rows_);
    compute_.run_groups(first_stage, {group_count_, 1, 1}, first_items);
    compute_.run_groups(second_stage, {range_count_, 1, 1}, second_items);
    compute_.read(results_, std::as_writable_bytes(std::span(rows)));
  }
  std::vector<Reduced> results(range_count_);
  auto next = rows.begin();
  for (Reduced& result : results) {
    for (std::int64_t& maximum : result.maxima) maximum = *next++;
    result.sums.resize(compute_.spec().sum_count());
    for (comm::ExactSum& sum : result.sums) {
      for (std::int64_t& limb : sum.limbs) limb = *next++;
      sum.normalise();
    }
  }
  return results;
}

}  // namespace lbm::solver
