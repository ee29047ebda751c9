#pragma once

#include "io/geometry/voxels/voxel_image.hpp"

// A slice's columns run along x and its rows along y. The slices follow each other along z.
namespace lbm::io {

/// One file with a page for each slice.
std::unique_ptr<VoxelImage> open_tiff_stack(const VoxelFile& file);

/// A folder with a file for each slice.
std::unique_ptr<VoxelImage> open_tiff_folder(const VoxelFile& folder);

}  // namespace lbm::io
