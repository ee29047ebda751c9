#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>

#include "comm/box.hpp"

namespace lbm::io {

/// Sets each voxel of a row to 0 or 1.
using FillRow = std::function<void(std::int64_t y, std::int64_t z, std::span<std::uint8_t> row)>;

/// A compressed stack of one bit a voxel. Readers see the whole file or none. Throws Failure.
void write_binary_tiff(const std::filesystem::path& file, const comm::Index3& cells,
                       const FillRow& fill_row);

}  // namespace lbm::io
