#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "comm/decomposition.hpp"

namespace lbm::comm {

/// A box's work in each of its planes, along each axis.
using WorkProfile = std::array<std::vector<std::int64_t>, 3>;

/// The profiles of boxes that do not overlap.
using MeasureWork = std::function<std::vector<WorkProfile>(const std::vector<Box>&)>;

/// Blocks of about equal work, by recursive bisection (Berger & Bokhari 1987). It measures once for
/// each level of the tree. None if some box gets too few cells for its ranks.
std::optional<Decomposition> bisect(const Index3& cells, const std::array<bool, 3>& periodic,
                                    int ranks, const MeasureWork& measure);

/// The mean over the largest.
double balance_of(std::int64_t total_work, std::int64_t largest_work, int ranks);

}  // namespace lbm::comm
