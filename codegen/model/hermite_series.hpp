#pragma once

#include "codegen/model/hermite.hpp"

namespace lbm::codegen {

/// `expand` for a lattice that is no tensor product.
Expressions expand_as_series(Derivation& steps, const SymbolicLattice& lattice,
                             const Moments& hermite);

}  // namespace lbm::codegen
