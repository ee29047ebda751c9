#pragma once

#include "io/files/stored_number.hpp"
#include "io/geometry/voxels/voxel_image.hpp"

namespace lbm::io {

/// Voxels that follow each other in a file, as in raw, NumPy, MetaImage and NRRD images. Several
/// data files hold equal shares of the slices; with none, the voxels are in the header's own file.
struct StoredArray {
  static constexpr std::int64_t at_end = -1;

  VoxelHeader header;
  StoredNumber type;
  std::int64_t offset = 0;  ///< In each file, or `at_end`.
  bool is_compressed = false;
  std::int64_t unpacked_offset = 0;  ///< Within what is compressed.
  bool is_x_slowest = false;         ///< Fortran's order.
  bool may_have_trailer = false;
};

/// Refuses files that cannot be of the size that the array takes.
std::unique_ptr<VoxelImage> open_stored_array(const VoxelFile& file, StoredArray array);

}  // namespace lbm::io
