#pragma once

#include <cstdint>
#include <span>

#include "io/case/case.hpp"
#include "io/files/stored_number.hpp"

namespace lbm::io {

/// Sets each of `solid` to 1 or 0, by the value in the same place of `values`.
void classify_voxels(const VoxelFile& file, const StoredNumber& type, const char* values,
                     std::span<std::uint8_t> solid);

}  // namespace lbm::io
