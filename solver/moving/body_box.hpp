#pragma once

#include "solver/moving/moving_shape.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// A box of cells that travels with a body, and holds all that it drags however it turns. Along a
/// periodic axis it is no longer than the domain.
class BodyBox {
 public:
  /// Both must outlive it.
  BodyBox(const Problem& problem, const MovingShape& shape);

  const comm::Index3& size() const { return size_; }

  /// Its low corner for a position of the body's centre; not wrapped.
  comm::Index3 low_at(const io::Vector3& position) const;

  /// The low corners, within the box, of the tiles that the body may ever reach on a block: see
  /// codegen::drag_tile.
  std::vector<comm::Index3> tiles(const comm::Box& block) const;

 private:
  const Problem& problem_;
  const MovingShape& shape_;
  const io::Motion& motion_;
  double margin_;      // From the body's points to the farthest cell that it drags.
  io::Vector3 low_{};  // From the centre.
  comm::Index3 size_{};
};

}  // namespace lbm::solver
