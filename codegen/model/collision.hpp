#pragma once

#include <string_view>

#include "codegen/model/hermite.hpp"

namespace lbm::codegen {

/// What a collision is given. Its rate and its force may differ from cell to cell.
struct FlowCell {
  Expressions populations;  ///< Empty with moment storage.
  Moments moments;          ///< Hermite, up to second order.
  Expressions velocity;     ///< Half-way through the force's impulse.
  Expressions force;
  Expression mass_source;
  Expression relaxation_time;
  Expression rate;
  Expression magic;

  int dimensions() const { return static_cast<int>(velocity.size()); }
};

/// One of two kinds: an operator on the populations, or a relaxation of the moments up to second
/// order with a closure for the higher ones, which lets those few be the whole state.
struct Collision {
  std::string_view name;
  Expressions (*population_operator)(Derivation&, const SymbolicLattice&,
                                     const FlowCell&) = nullptr;
  Moments (*relaxation)(Derivation&, const FlowCell&) = nullptr;
  Moments (*closure)(Derivation&, const SymbolicLattice&, Moments) = nullptr;
  bool needs_tensor_product = false;
  bool has_two_rates = false;
};

const Collision& collision_named(std::string_view name);

/// What a second-order moment gains when it relaxes at `rate`: its share of the equilibrium and of
/// the force (Guo, Zheng & Shi, Phys. Rev. E 65, 2002).
Moments stress_gain(Derivation& steps, const FlowCell& cell, const Expression& rate);

Expressions collide_bgk(Derivation& steps, const SymbolicLattice& lattice, const FlowCell& cell);
Expressions collide_trt(Derivation& steps, const SymbolicLattice& lattice, const FlowCell& cell);

Moments relax_at_one_rate(Derivation& steps, const FlowCell& cell);
Moments relax_with_bulk_rate_one(Derivation& steps, const FlowCell& cell);

Moments close_with_nothing(Derivation& steps, const SymbolicLattice& lattice, Moments moments);
Moments close_recursively(Derivation& steps, const SymbolicLattice& lattice, Moments moments);
Moments close_as_gaussian(Derivation& steps, const SymbolicLattice& lattice, Moments moments);

}  // namespace lbm::codegen
