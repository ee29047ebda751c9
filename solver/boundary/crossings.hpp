#pragma once

#include <span>
#include <unordered_map>

#include "solver/boundary/opening_links.hpp"
#include "solver/geometry/bodies.hpp"

namespace lbm::solver {

/// Finds which surface each of a cell's links meets. For one thread at a time.
class CrossingFinder {
 public:
  /// `walls` has its surfaces and its solid cells.
  CrossingFinder(const Problem& problem, const Walls& walls);

  /// Replaces `crossings` with those of a fluid cell, and returns its cut links as in WallCell.
  std::uint32_t find(const comm::Index3& cell, std::span<const BodyLink> body_links,
                     std::vector<Crossing>& crossings) const;

  Crossing on_body(const comm::Index3& cell, int direction, const BodyLink& link) const;

  /// For a link along an axis, from any cell at the domain's face.
  Crossing on_patch(const comm::Index3& cell, int direction) const;

 private:
  bool leaves_along(const comm::Index3& cell, const comm::Offset& step, int axis) const;
  bool is_fluid(const comm::Index3& cell, const comm::Offset& step) const;
  int patch_at(int face, comm::Index3 cell) const;
  Crossing on_face(const comm::Index3& cell, int direction,
                   std::span<const BodyLink> body_links) const;

  /// Gives the crossing to the opening that it meets, if there is one.
  bool pass_to_opening(Crossing& crossing, std::optional<std::size_t> body) const;

  const io::Case& setup_;
  const codegen::Lattice& lattice_;
  const Walls& walls_;
  OpeningFinder openings_;
  std::array<int, 7> first_surface_{};  // Of each face, then of the openings.
  // Up to 18 links ask for a cell's patch, and finding it may take every patch's formula.
  mutable std::array<std::unordered_map<std::int64_t, int>, 6> patch_of_cell_;
};

}  // namespace lbm::solver
