#pragma once

#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// The constants of an outflow on one face. The cell beyond it is a copy of the one before, with
/// two changes: it continues the sound that leaves, and its density is drawn weakly to the wanted
/// one (as in Poinsot & Lele, J. Comput. Phys. 101, 1992).
struct Outflow {
  /// In a wave that leaves, the change of what streams in over that of what streams out.
  double echo = 0;
  double pull = 0;     ///< The share of the gap in density that the copy closes.
  double density = 0;  ///< The wanted excess.

  /// The mean excess on the face, from that of the cells before it and the surface's feedback.
  double density_on_face(double in_cells, double feedback) const {
    return in_cells + (pull * (density - in_cells) + feedback) / (1 - echo) / 2;
  }
};

Outflow outflow_of(const Problem& problem, int face, const io::Boundary& boundary);

}  // namespace lbm::solver
