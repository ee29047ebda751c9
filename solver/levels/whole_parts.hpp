#pragma once

#include "comm/cell_set.hpp"
#include "io/case/case.hpp"

namespace lbm::solver {

/// A Windkessel has one pressure, and only the fluid passes between levels, so Windkessels and
/// bodies that conduct each lie on one level. This adds to the cells that the finer level covers
/// all of each that they come near.
comm::CellSet with_whole_parts(comm::CellSet covered, const io::Case& setup,
                               const io::Domain& grid);

}  // namespace lbm::solver
