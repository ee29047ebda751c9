#pragma once

#include "io/case/case.hpp"

namespace lbm::solver {

/// In the case's units.
struct Camera {
  io::Vector3 eye{};
  io::Vector3 right{};  ///< The three are unit vectors at right angles.
  io::Vector3 up{};
  io::Vector3 forward{};
  std::array<int, 2> size{};  ///< In pixels, as is the focal length.
  double focal = 1;

  /// Pixels from the left and from the top, and the depth.
  io::Vector3 seen(const io::Vector3& point) const;

  /// True only if it sees nothing of the box.
  bool misses(const io::Cuboid& box) const;
};

/// What a view draws: its region, or the domain.
io::Cuboid region_of(const io::Case& setup, const io::ImageOutput& image);

/// From the geometry alone, so that it stands still through a film. Reads the bodies' files.
Camera place_camera(const io::Case& setup, const io::ImageOutput& image);

}  // namespace lbm::solver
