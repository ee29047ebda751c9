#pragma once

#include <filesystem>

#include "io/case/case.hpp"

namespace lbm::solver {

struct LabelledEnd {
  std::string label;  ///< Its opening's name, or else its number.
  std::size_t body = 0;
  io::DuctEnd end;
};

/// The openings, and every other end of the inverted bodies.
std::vector<LabelledEnd> labelled_ends(const io::Case& setup);

/// Draws the bodies as the grid sees them into a PNG file, and returns its path. A large grid is
/// drawn coarser. Appends the meshes' warnings, and throws an InputError where voxelise would fail.
/// Does not communicate.
std::filesystem::path write_geometry_preview(const io::Case& setup,
                                             const std::vector<LabelledEnd>& ends,
                                             const std::filesystem::path& file,
                                             std::vector<std::string>& warnings);

}  // namespace lbm::solver
