#pragma once

#include "solver/state/block.hpp"
#include "solver/state/device_array.hpp"

// The lattices' state on its way between the device and a case or a checkpoint. None communicates.
namespace lbm::solver {

/// Evaluates the scalars' sources that vary from cell to cell.
void load_sources(const Block& block, const Problem& problem, const Walls& walls);

/// The body force's time factors for the steps from the block's up to `end`, and for the state
/// then.
void load_force_factors(const Block& block, const Problem& problem, std::int64_t end);

/// Sets the state to the equilibrium of the case's initial fields.
void load_initial_state(const Block& block, const Problem& problem, const Walls& walls);

/// One array for each lattice.
std::vector<io::Array> state_arrays(const Block& block);

/// Takes each lattice from the snapshot, in any precision or storage; the rest start afresh.
void load_saved_state(const Block& block, const Problem& problem, const Walls& walls,
                      const io::Snapshot& snapshot);

std::vector<DeviceArray> sponge_arrays(const Block& block);

}  // namespace lbm::solver
