#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "comm/box.hpp"

namespace lbm::io {

/// A byte for each voxel of a box, from fill(first voxel, bytes) for each row along x.
template <typename Fill>
std::vector<std::uint8_t> filled_by_rows(const comm::Box& box, Fill&& fill) {
  std::vector<std::uint8_t> bytes(box.volume());
  const std::int64_t length = box.extent()[0];
  for (std::int64_t first = 0; first < box.volume(); first += length) {
    fill(box.cell_at(first), std::span(bytes).subspan(first, length));
  }
  return bytes;
}

}  // namespace lbm::io
