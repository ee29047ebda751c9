#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/geometry/voxels/voxel_image.hpp"

namespace lbm::solver {

/// An image's fluid, as runs of voxels along x that join into clusters through voxels' faces.
class Pores {
 public:
  /// For each cluster.
  using Choice = std::vector<bool>;

  /// Reads the image once. Throws InputError.
  explicit Pores(const io::VoxelImage& image);

  Choice all() const { return Choice(voxels_.size(), true); }

  /// Those that touch both ends of the axis.
  Choice spanning(int axis) const;

  /// Those through which a path goes on for ever along the axis, if the image repeats along all.
  Choice winding(int axis) const;

  std::int64_t voxels_in(const Choice& choice) const;

  /// Their volume over their surface, in voxels. The image's faces count as surface.
  double hydraulic_radius(const Choice& choice) const;

  /// Sets a row's voxels to 0 in the chosen clusters, and to 1 elsewhere.
  void fill_row(const Choice& choice, std::int64_t y, std::int64_t z,
                std::span<std::uint8_t> solid) const;

 private:
  struct Run {
    std::uint32_t begin = 0;
    std::uint32_t end = 0;
    std::uint32_t cluster = 0;
  };

  std::span<const Run> row(std::int64_t y, std::int64_t z) const;
  void append_row(std::span<const std::uint8_t> solid);
  void find_clusters();

  /// Visits the pairs of runs that touch along y or z.
  template <typename Visit>
  void for_each_contact(Visit visit) const;

  /// Visits the runs that touch a face, which is numbered like the domain's.
  template <typename Visit>
  void for_each_run_on(int side, Visit visit) const;

  /// Visits the pairs of runs, one on the axis' high face and one on its low, that face each other.
  template <typename Visit>
  void for_each_seam(int axis, Visit visit) const;

  comm::Index3 cells_;
  std::vector<Run> runs_;
  std::vector<std::uint32_t> row_starts_{0};
  std::vector<std::int64_t> voxels_;  ///< Of each cluster.
};

}  // namespace lbm::solver
