#pragma once

#include <string_view>

#include "codegen/expression/routine.hpp"

// Moment storage marches along the last axis, and gathers each cell's next moments from the three
// layers that stream into it. `behind` has the plain moments gathered so far for the layer just
// passed. `level` has what has risen into the present one, as its moments within the layer.
namespace lbm::codegen {

/// From f[], the present layer's populations once they have moved within it: the finished Hermite
/// moments m[] of the layer behind, and next_behind[] and next_level[] for the layer to come.
Routine derive_marching(std::string_view lattice);

/// after[]: the plain moments before[] with the populations f[] added, each in the opposite
/// direction.
Routine derive_bouncing(std::string_view lattice);

}  // namespace lbm::codegen
