#pragma once

#include <span>
#include <vector>

#include "solver/geometry/mesh/grid_mesh.hpp"

namespace lbm::solver {

/// The three axes, then the four diagonals.
constexpr std::array<codegen::Velocity, 7> survey_lines{
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, -1, 1}, {1, 1, -1}, {1, -1, -1}}};

/// A spatial index: for each line of one direction, where some of a mesh's triangles cross it.
class LineIndex {
 public:
  struct Crossing {
    std::int64_t line;
    std::uint32_t shell;
    std::int32_t before;  ///< The last cell before it, along the line.
    float fraction;       ///< Of the way to the next.
    std::uint32_t triangle;
  };
  using Crossings = std::span<const Crossing>;

  /// The lines through the centres of a region, whose cells are 2^coarseness of the grid's wide.
  LineIndex(const codegen::Velocity& velocity, const comm::Box& region, int coarseness = 0)
      : caster_(velocity, region), coarseness_(coarseness) {}

  /// The lines through a box of ticks, as many as there are cells but at most `most` along a side.
  static LineIndex over(const codegen::Velocity& velocity, const comm::Box& bounds, int most);

  void build(const GridMesh& placed, std::span<const std::uint32_t> triangles);

  std::int64_t line_count() const { return caster_.line_count(); }
  std::int64_t place_along(const comm::Index3& cell) const { return caster_.sheared(cell)[2]; }

  /// Sorted by shell, then along the line.
  Crossings on(std::int64_t line) const {
    return {crossings_.data() + firsts_[line], crossings_.data() + firsts_[line + 1]};
  }
  Crossings through(const comm::Index3& cell) const {
    return on(caster_.line_of(caster_.sheared(cell)));
  }

  static Crossings of_shell(Crossings crossings, std::uint32_t shell) {
    return {std::ranges::lower_bound(crossings, shell, {}, &Crossing::shell),
            std::ranges::upper_bound(crossings, shell, {}, &Crossing::shell)};
  }

 private:
  LineCaster caster_;
  int coarseness_;
  std::vector<Crossing> crossings_;
  std::vector<std::uint32_t> firsts_;
};

}  // namespace lbm::solver
