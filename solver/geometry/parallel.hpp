#pragma once

#include <cstdint>
#include <functional>

namespace lbm::solver {

/// This process's share of the cores when `ranks_on_node` processes work at once.
int threads_per_rank(int ranks_on_node);

/// Calls `work` with each index below `count`, in any order. Rethrows the lowest index's exception.
void parallel_for(std::int64_t count, int threads, const std::function<void(std::int64_t)>& work);

}  // namespace lbm::solver
