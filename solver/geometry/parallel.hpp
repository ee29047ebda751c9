#pragma once

#include <cstdint>
#include <functional>

namespace lbm::solver {

/// Calls `work` with each index below `count`, in any order. Rethrows the lowest index's exception.
void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& work);

/// How many threads that may use.
int thread_count();

}  // namespace lbm::solver
