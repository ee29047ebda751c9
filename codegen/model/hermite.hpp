#pragma once

#include <map>
#include <string>

#include "codegen/model/derivation.hpp"
#include "codegen/model/symbolic_lattice.hpp"

// Between populations f - w and their Hermite moments (Shan, Yuan & Chen, J. Fluid Mech. 550,
// 2006). All vanish at rest: that of order zero is the density less one.
namespace lbm::codegen {

using Moments = std::map<Exponents, Expression>;

constexpr Exponents zeroth{0, 0, 0};

constexpr Exponents raised(Exponents exponents, int axis, int by = 1) {
  exponents[axis] += by;
  return exponents;
}
constexpr Exponents first_order(int axis) { return raised(zeroth, axis); }
constexpr Exponents second_order(int a, int b) { return raised(first_order(a), b); }

/// The axes of a moment, each as often as its power.
std::vector<int> axes_of(const Exponents& exponents);

/// Such as "m_xxy".
std::string moment_name(const std::string& stem, const Exponents& exponents);

/// The moments up to second order, in the order in which they are stored.
std::vector<Exponents> stored_moments(int dimensions);
Moments from_stored(int dimensions, const Expressions& values);
Expressions to_stored(int dimensions, const Moments& moments);

/// The plain moments sum(c^k f) up to second order.
Moments raw_moments(Derivation& steps, const SymbolicLattice& lattice, const Expressions& f);

/// From plain moments up to second order to Hermite moments.
Moments hermite_from_raw(Derivation& steps, const SymbolicLattice& lattice, Moments raw);

/// The populations with these Hermite moments; those not given are zero. Mass and momentum pass
/// through factors of two alone, so that no rounded weight makes them drift.
Expressions expand(Derivation& steps, const SymbolicLattice& lattice, const Moments& hermite);

}  // namespace lbm::codegen
