#pragma once

#include "io/case/case.hpp"
#include "io/case/reader/entry.hpp"

namespace lbm::io::sections {

/// The keys of a body whose shape is `voxels`.
VoxelFile read_voxel_file(const Entry& body, const Domain& domain);

}  // namespace lbm::io::sections
