#pragma once

#include "io/geometry/voxels/voxel_image.hpp"

namespace lbm::io {

/// The dataset has the shape (nz, ny, nx) or (ny, nx).
std::unique_ptr<VoxelImage> open_hdf5_image(const VoxelFile& file);

}  // namespace lbm::io
