#pragma once

#include <utility>
#include <vector>

#include "solver/geometry/mesh/line_index.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {

/// The shells that a point is in, as it moves through a mesh from outside.
class Enclosure {
 public:
  explicit Enclosure(const GridMesh& placed) : shells_(placed.shells) {}

  void cross(const Transit& transit);

  /// Shells that overlap are united, as is one that passes through itself. One within another is a
  /// cavity of that one alone.
  bool is_inside() const;

 private:
  bool is_in(std::uint32_t shell) const;

  const std::vector<Shell>& shells_;
  std::vector<std::pair<std::uint32_t, std::uint64_t>> entered_;
};

/// Finds a region's cells that are inside a mesh by counting crossings along lines, in any
/// winding. For an open shell, lines in several directions vote, and one through a hole abstains.
class MeshInterior {
 public:
  MeshInterior(const GridMesh& placed, const comm::Box& region);

  Enclosure at(const comm::Index3& cell) const;

  /// Fills Imprint::inside, whose region is this one.
  void fill(Imprint& imprint) const;

 private:
  struct OpenShell {
    std::uint32_t shell;
    comm::Box cells;
  };

  bool wins_vote(std::uint32_t shell, const comm::Index3& cell) const;
  void fill_row(const comm::Index3& first, std::span<const OpenShell> open,
                std::span<std::uint8_t> cells) const;

  const GridMesh& placed_;
  std::vector<OpenShell> open_;
  LineIndex closed_;
  std::vector<LineIndex> voters_;
};

}  // namespace lbm::solver
