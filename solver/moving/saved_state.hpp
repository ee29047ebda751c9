#pragma once

#include "io/checkpoint/arrays.hpp"
#include "solver/moving/dynamics.hpp"

// A moving body's state in a checkpoint.
namespace lbm::solver {

void save_state(const Problem& level, const MovingShape& shape, const BodyState& state,
                io::Snapshot& snapshot);

/// From a run on any grid that had a body of this name; otherwise it starts anew. A prescribed
/// motion takes only its angle.
BodyState restored_state(const Problem& level, const MovingShape& shape, std::int64_t step,
                         const io::Snapshot& snapshot);

}  // namespace lbm::solver
