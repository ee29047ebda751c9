#pragma once

#include "codegen/kernel/layout.hpp"
#include "comm/copy_plan.hpp"
#include "solver/boundary/walls.hpp"
#include "solver/grid/options.hpp"

namespace lbm::solver {

/// Sets the options' layout from the case, or for auto from its geometry, and where that is packed
/// the fluid's share. Their storage is chosen before. Does not communicate.
void choose_layout(const Problem& problem, EngineOptions& options);

/// How many cells along x a packed layout holds or leaves out together.
int held_granule(const EngineOptions& options);

/// A dense layout's granules that have fluid, in the block and among its ghosts.
codegen::Layout packed_layout(codegen::Layout dense, int granule, const Problem& problem,
                              const Walls& walls);

/// Leaves the solid cells out of a block's routes, and the routes on which no fluid meets fluid.
void keep_fluid_cells(const Walls& walls, comm::CopyPlan& plan);

}  // namespace lbm::solver
