#pragma once

#include <filesystem>

#include "comm/failure.hpp"
#include "comm/world.hpp"
#include "io/checkpoint/arrays.hpp"

// docs/checkpoints.md describes the format.
namespace lbm::io {

/// A file that is not, or is no longer, a whole checkpoint.
class DamagedCheckpoint : public SharedFailure {
 public:
  using SharedFailure::SharedFailure;
};

/// Collective. The file appears only once it is on the disk and has been read back and found sound.
/// Arrays are read in small pieces, one at a time, on another thread.
void write_checkpoint(const std::filesystem::path& file, const Snapshot& snapshot,
                      const comm::World& world);

/// Collective. Checks every byte of a checkpoint from any number of ranks. The arrays read from the
/// file, which stays open while they live. Throws DamagedCheckpoint, or another SharedFailure for a
/// file that may be sound, such as one of a newer format.
Snapshot open_checkpoint(const std::filesystem::path& file, const comm::World& world);

}  // namespace lbm::io
