#pragma once

#include <cstddef>
#include <vector>

#include "solver/step/simulation.hpp"

namespace lbm::solver {

enum class ShapePart { cells_per_item, work_group, tile, depth, first_reduction, second_reduction };

/// The parts that a storage's step uses, the one that matters most first.
std::vector<ShapePart> step_parts(codegen::Storage storage);

/// Shapes that differ from `shape` in one part, the likeliest first. A device may not run them all.
std::vector<codegen::KernelShape> shapes_varying(const codegen::KernelShape& shape, ShapePart part,
                                                 bool on_gpu, int dimensions);

/// Every stored bit of this rank's state, then the totals. Collective.
std::vector<std::byte> state_bits(Simulation& simulation);

}  // namespace lbm::solver
