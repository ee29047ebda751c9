#include "solver/geometry/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>
#include <vector>

namespace lbm::solver {

int threads_per_rank(int ranks_on_node) {
  return std::max(1, static_cast<int>(std::thread::hardware_concurrency()) / ranks_on_node);
}

void parallel_for(std::int64_t count, int threads, const std::function<void(std::int64_t)>& work) {
  std::atomic<std::int64_t> next = 0;
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::int64_t failed_index = count;
  const auto drain = [&] {
    for (std::int64_t index = next++; index < count; index = next++) {
      try {
        work(index);
      } catch (...) {
        next = count;
        const std::lock_guard lock(failure_mutex);
        if (index < failed_index) {
          failed_index = index;
          failure = std::current_exception();
        }
      }
    }
  };
  std::vector<std::jthread> others;
  for (int i = 1; i < std::min<std::int64_t>(threads, count); ++i) others.emplace_back(drain);
  drain();
  others.clear();
  if (failure) std::rethrow_exception(failure);
}

}  // namespace lbm::solver
