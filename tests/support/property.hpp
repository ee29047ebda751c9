#pragma once

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cstdlib>

namespace lbm::testing {

/// Checks a property on the same generated cases every time, unless RC_PARAMS gives another seed.
template <typename Property>
void expect_property(Property&& property) {
  setenv("RC_PARAMS", "seed=1 max_success=200", 0);
  EXPECT_TRUE(rc::check(std::forward<Property>(property)));
}

/// Any whole number from `low` to `high`, both included.
inline int pick(int low, int high) {
  return *rc::gen::resize(100, rc::gen::inRange(low, high + 1));
}

}  // namespace lbm::testing
