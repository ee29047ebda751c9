#pragma once

#include "io/checkpoint/arrays.hpp"
#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// Collective. A problem's scalars have their scales from a coarse sample, which may miss a small
/// spot. Where the fluid's cells and the walls' links show a scale to be far off, this replaces it.
/// A run that goes on from the checkpoint `resumed` keeps the scales that its sums are held in.
void fit_scalar_scales(Problem& problem, Walls& walls, const io::Snapshot* resumed,
                       const comm::World& world);

}  // namespace lbm::solver
