#pragma once

#include <filesystem>
#include <string_view>

#include "io/geometry/voxels/stored_array.hpp"

// Each parses the header at the start of `file`, and throws an InputError that names it.
namespace lbm::io {

StoredArray parse_npy_header(std::string_view start, const std::filesystem::path& file);
StoredArray parse_metaimage_header(std::string_view start, const std::filesystem::path& file);
StoredArray parse_nrrd_header(std::string_view start, const std::filesystem::path& file);

}  // namespace lbm::io
