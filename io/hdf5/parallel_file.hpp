#pragma once

#include <filesystem>
#include <functional>

#include "comm/world.hpp"
#include "io/hdf5/hdf5.hpp"

namespace lbm::io {

/// Sets what Open MPI's file layer needs, where the user has not. Call it before comm::Session.
void prepare_parallel_files();

/// Collective: a rank with nothing to write passes an empty slab.
using WriteSlab = std::function<void(std::size_t dataset, const Slab& slab, const void* values)>;

/// Writes the datasets. It may return a few more root attributes, the same on every rank.
using FillFile = std::function<Attributes(const WriteSlab& write)>;

/// Collective. Writes an HDF5 file under its partial name, and gives it the real one once it is on
/// the disk and `check`, which may read the partial file, has returned. With no `check`, what went
/// through MPI-IO is read back. A SharedFailure from the disk or a callback leaves no file behind.
void write_in_parallel(const std::filesystem::path& file, const FileLayout& layout,
                       const comm::World& world, const FillFile& fill,
                       const std::function<void()>& check = {});

}  // namespace lbm::io
