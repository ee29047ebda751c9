#pragma once

#include <vector>

#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {

/// Fluid voxels connect through faces, so a diagonal link cannot slip between solid voxels that
/// touch along an edge or at a corner. These may belong to two bodies, or to two periodic images.
class VoxelContacts {
 public:
  explicit VoxelContacts(const std::vector<PlacedBody>& bodies);

  /// What a body writes in its solid cells: 1, or more for voxels. The highest mark stays.
  std::uint8_t mark_of(const PlacedBody& body) const;

  /// Appends a link for each such contact, and turns every mark into 1.
  void seal(BlockBodies& found, const codegen::Lattice& lattice, const comm::Box& block) const;

 private:
  std::vector<std::uint16_t> voxel_bodies_;  ///< In the order of their marks, from 2.
};

}  // namespace lbm::solver
