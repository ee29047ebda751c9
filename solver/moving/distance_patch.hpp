#pragma once

#include "solver/geometry/shape.hpp"

namespace lbm::solver {

/// A shape on two grids: that of the distances' nodes, and one whose cells are as wide as they
/// reach.
struct SampledShape {
  io::Domain node_grid;
  Shape on_nodes;
  io::Domain wide_grid;
  Shape on_wide_cells;
  std::array<bool, 3> endless{};  ///< Such an axis has one node.
};

/// The signed distances of a box of nodes, in cells. Nothing in them depends on the box's limits.
class DistancePatch {
 public:
  /// Thin parts are deepened, so that their middles reach the distance `sealed`.
  DistancePatch(const SampledShape& shape, const comm::Box& nodes, double sealed);

  double exact(const comm::Index3& node) const { return exact_[box_.index_of(node)]; }
  double deepened(const comm::Index3& node) const { return deepened_[box_.index_of(node)]; }

  /// About the area, in cells, of the parts within the box that are thinner than a cell.
  double thin_area() const { return thin_area_; }

  /// In cells: how thick deepening makes them.
  static constexpr double least_thickness = 1.6;

 private:
  void measure(const SampledShape& shape);
  void find_spine(const comm::Index3& node, int axis, double sealed, bool is_own);
  void deepen_around(const io::Vector3& spine, const io::Vector3& normal, double sealed);

  int dimensions_;
  comm::Box box_;  // With a margin.
  std::vector<double> exact_;
  std::vector<double> deepened_;
  std::vector<io::Vector3> outward_;  // Zero out of reach, and on the surface.
  double thin_area_ = 0;
};

}  // namespace lbm::solver
