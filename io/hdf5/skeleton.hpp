#pragma once

#include <filesystem>

#include "io/hdf5/hdf5.hpp"

// All of an HDF5 file but its datasets' values, written by one rank. Both calls take the room that
// they need first, since HDF5 cannot recover from a full disk. They throw Failure or Hdf5Error.
namespace lbm::io {

/// Also reserves the room of the values.
void create_skeleton(const std::filesystem::path& file, const FileLayout& layout);

void add_root_attributes(const std::filesystem::path& file, const Attributes& attributes);

}  // namespace lbm::io
