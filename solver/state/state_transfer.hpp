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

/// Those fields over a box, one after another in the order of CellValue.
std::vector<double> initial_values(const Problem& problem, const Walls& walls,
                                   const comm::Box& box);

/// Sets a part of the state to the equilibrium of such values.
void load_values(const Block& block, const comm::Box& box, const std::vector<double>& values);

/// The same for one lattice alone. The flow's is the first.
void load_lattice(int lattice, const Block& block, const comm::Box& box,
                  const std::vector<double>& values);

/// One array for each lattice.
std::vector<io::Array> state_arrays(const Block& block);

/// Takes each lattice from the snapshot, in any precision or storage; the rest start afresh.
void load_saved_state(const Block& block, const Problem& problem, const Walls& walls,
                      const io::Snapshot& snapshot);

/// Each spans the part of its layer that lies within the level's bounds.
std::vector<DeviceArray> sponge_arrays(const Block& block, const comm::Box& bounds);

}  // namespace lbm::solver
