#include "solver/geometry/parallel.hpp"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <atomic>
#include <exception>
#include <mutex>

namespace lbm::solver {

void parallel_for(std::int64_t count, const std::function<void(std::int64_t)>& work) {
  // oneTBB would rethrow whichever came first, and the same case should give the same message.
  std::mutex failure_mutex;
  std::exception_ptr failure;
  std::atomic<std::int64_t> failed_index = count;
  // A thread that waits here must not take up a piece of an outer loop, with all its memory.
  tbb::this_task_arena::isolate([&] {
    tbb::parallel_for(std::int64_t{0}, count, [&](std::int64_t index) {
      try {
        if (index < failed_index) work(index);
      } catch (...) {
        const std::lock_guard lock(failure_mutex);
        if (index > failed_index) return;
        failed_index = index;
        failure = std::current_exception();
      }
    });
  });
  if (failure) std::rethrow_exception(failure);
}

int thread_count() {
  return static_cast<int>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
}

}  // namespace lbm::solver
