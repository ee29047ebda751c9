#pragma once

#include "solver/moving/body_box.hpp"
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

  /// The tiles of one body after another, and where each body's cells start among them, with their
  /// end.
  const cl::Buffer& tiles() const { return tiles_; }
  const std::vector<std::int64_t>& cell_starts() const { return cell_starts_; }

 private:
  void add_pose(std::size_t body, const BodyState& state, codegen::Table& table) const;

  Block& block_;
  const Problem& problem_;
  const std::vector<MovingShape>& shapes_;
  std::vector<BodyBox> boxes_;
  cl::Buffer tiles_;
  std::vector<std::int64_t> cell_starts_{0};
};

}  // namespace lbm::solver
