#pragma once

#include <cstdint>
#include <vector>

#include "io/case/case.hpp"

// Voxel images in HDF5 or raw files. Any thread may call these, and both throw InputError.
namespace lbm::io {

/// Voxels along x, y and z. An HDF5 dataset has the shape (nz, ny, nx) or (ny, nx).
comm::Index3 voxel_extent(const VoxelFile& file);

/// 1 for each solid voxel of a box within the image, x fastest. Only that box is read.
std::vector<std::uint8_t> read_solid_voxels(const VoxelFile& file, const comm::Box& box);

}  // namespace lbm::io
