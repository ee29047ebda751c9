#include "comm/copy_plan.hpp"

#include <set>

namespace lbm::comm {

std::vector<std::int64_t> CopyPlan::offsets(Region Route::*side) const {
  std::vector<std::int64_t> offsets{0};
  for (const Route& route : routes) {
    offsets.push_back(offsets.back() + (route.*side).values() * value_bytes);
  }
  return offsets;
}

std::vector<int> CopyPlan::peers() const {
  std::set<int> ranks;
  for (const Route& route : routes) ranks.insert(route.rank);
  return {ranks.begin(), ranks.end()};
}

}  // namespace lbm::comm
