#pragma once

#include <array>

#include "solver/boundary/wall_tables.hpp"
#include "solver/device/compute.hpp"

namespace lbm::solver {

/// A block's cells on the device.
struct Block {
  Block(Compute& compute, comm::Box box, const FlagTables& tables);

  comm::Box box;
  std::array<Buffers, 2> states;  ///< A step reads one and writes the other.
  cl::Buffer flags;
  cl::Buffer first_entries;
  cl::Buffer cuts;
  cl::Buffer corrections;
  cl::Buffer sources;
  cl::Buffer sponge_means;
  cl::Buffer overflow;

  std::int64_t step = 0;
  bool has_sponge_means = false;

  int present() const { return static_cast<int>(step % 2); }
  const Buffers& state() const { return states[present()]; }

  /// A global cell's index in the block, for a kernel.
  cl_int4 local(const comm::Index3& cell) const {
    return int4_of(comm::Box{cell}.relative_to(box.low).low);
  }
};

}  // namespace lbm::solver
