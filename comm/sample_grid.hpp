#pragma once

#include <optional>

#include "comm/box.hpp"

namespace lbm::comm {

/// Every stride-th cell of a region, from its low corner. These points are counted from 0.
struct SampleGrid {
  Box region;
  Index3 stride{1, 1, 1};

  Box points() const { return points_in(region); }
  Box points_in(const Box& cells) const;
  Index3 cell_of(const Index3& point) const;

  /// The least box that holds the cells of these points.
  Box cells_under(const Box& points) const;

  /// With the strides raised until at most this many points are left.
  SampleGrid thinned(std::int64_t most_points, std::optional<int> spared_axis = {}) const;

  friend bool operator==(const SampleGrid&, const SampleGrid&) = default;
};

}  // namespace lbm::comm
