#pragma once

#include "solver/boundary/crossings.hpp"

namespace lbm::solver {

/// The part of Conductors that lies in one piece of a block.
struct ConductorsOfPiece {
  std::vector<WallCell> cells;
  std::vector<Link> links;
  std::vector<ContactEnd> contacts;
};

/// Also gives the walls' conductors the piece's media and idle cells.
ConductorsOfPiece conductors_of_piece(const Problem& problem, const comm::Box& piece,
                                      const BlockBodies& bodies, const CrossingFinder& finder,
                                      Walls& walls);

/// Collective. Finds the volumes, and warns of bodies that are too thin for the cells.
void survey_conductors(const Problem& problem, const comm::World& world, Walls& walls);

}  // namespace lbm::solver
