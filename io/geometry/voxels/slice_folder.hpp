#pragma once

#include <filesystem>
#include <vector>

namespace lbm::io {

/// A folder's TIFF files, by the number in their names. Throws an InputError if there are none, if
/// their order is in doubt, or if one seems to be missing.
std::vector<std::filesystem::path> slices_in_folder(const std::filesystem::path& folder);

}  // namespace lbm::io
