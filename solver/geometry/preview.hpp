#pragma once

#include <filesystem>

#include "io/case/case.hpp"

namespace lbm::solver {

/// Draws the bodies as the grid sees them into a PNG file, and returns its path. A large grid is
/// drawn coarser. Appends the meshes' warnings, and throws an InputError where voxelise would fail.
/// Does not communicate.
std::filesystem::path write_geometry_preview(const io::Case& setup,
                                             const std::filesystem::path& file,
                                             std::vector<std::string>& warnings);

}  // namespace lbm::solver
