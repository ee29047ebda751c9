#pragma once

#include "solver/moving/dynamics.hpp"
#include "solver/state/block.hpp"

namespace lbm::solver {

/// Keeps Block::moving: the bodies' shapes and poses on the device.
class BodyTables {
 public:
  /// The shapes must outlive it.
  BodyTables(Block& block, const Problem& problem, const std::vector<MovingShape>& shapes);

  /// Those of all the bodies, for at most KernelSpec::timed_steps steps, one after another.
  void write_poses(const std::vector<BodyState>& states) const;

  /// Where each body's searched cells start among those of all, and then their end.
  std::vector<std::int64_t> search_starts() const;

 private:
  /// What holds a body and its ramp, however it turns.
  struct Reach {
    io::Vector3 low{};  ///< From its centre.
    comm::Index3 size{};
    comm::Index3 searched{};
  };

  Reach reach_of(const MovingShape& shape) const;
  void add_pose(std::size_t body, const BodyState& state, codegen::Table& table) const;

  Block& block_;
  const Problem& problem_;
  const std::vector<MovingShape>& shapes_;
  std::vector<Reach> reaches_;
};

}  // namespace lbm::solver
