#pragma once

#include "solver/boundary/rules.hpp"

namespace lbm::solver {

/// Finds the links that meet the case's openings.
class OpeningFinder {
 public:
  OpeningFinder(const io::Case& setup, const codegen::Lattice& lattice);

  /// The opening that a link meets where `crossing` says it meets this body, or else a face.
  std::optional<int> met_by(const Crossing& crossing, std::optional<std::size_t> body) const;

 private:
  const io::Case& setup_;
  const codegen::Lattice& lattice_;
  std::vector<io::Cuboid> bounds_;
};

/// Collective. Refuses an opening that no link meets, and warns of one that is small or hidden.
void check_openings(const Problem& problem, const comm::World& world, Walls& walls);

}  // namespace lbm::solver
