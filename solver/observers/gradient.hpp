#pragma once

#include <array>
#include <vector>

#include "solver/observers/cell_values.hpp"
#include "solver/observers/observer.hpp"

namespace lbm::solver {

/// The values of a box of cells, in the case's units.
struct CellPatch {
  comm::Box box;
  int width = 0;
  std::vector<double> values;

  const double* at(const comm::Index3& cell) const { return &values[box.index_of(cell) * width]; }
};

/// For a box within the block. With a stride, `at` does not apply.
CellPatch read_patch(const RunView& run, const comm::Box& box,
                     const comm::Index3& stride = {1, 1, 1});

/// Entry [i][j] is the derivative of u_i along axis j.
using VelocityGradient = std::array<io::Vector3, 3>;

/// Differences of the present velocity: central in the fluid, with the face's own velocity where a
/// face sets it, and one-sided beside a body or an opening.
class GradientFinder {
 public:
  /// Collective: fetches the layer of cells round the block.
  explicit GradientFinder(const RunView& run);

  /// `patch` holds the fluid cell and its neighbours within the block.
  VelocityGradient at(const comm::Index3& cell, const CellPatch& patch);

 private:
  /// The slope towards a face of the cell, over this distance in cells; 0 if nothing lies there.
  struct Side {
    io::Vector3 slope{};
    io::Vector3 distance{};
  };

  Side towards(int face, const comm::Index3& cell, const CellPatch& patch, bool cut) const;

  const RunView& run_;
  AxisCuts cuts_;
  std::array<CellPatch, 6> ghosts_;
};

io::Vector3 vorticity_of(const VelocityGradient& gradient);

/// Half the difference of the squared norms of rotation and strain (Hunt, Wray & Moin 1988).
double q_criterion_of(const VelocityGradient& gradient);

}  // namespace lbm::solver
