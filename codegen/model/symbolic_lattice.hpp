#pragma once

#include <ginac/ginac.h>

#include <string_view>
#include <vector>

#include "codegen/method.hpp"

namespace lbm::codegen {

/// The powers of cx, cy and cz in a moment.
using Exponents = std::array<int, 3>;

constexpr int order_of(const Exponents& exponents) {
  return exponents[0] + exponents[1] + exponents[2];
}

/// A lattice with its constants as exact rationals.
struct SymbolicLattice : Lattice {
  std::vector<GiNaC::ex> exact_weights;
  GiNaC::ex cs2;

  /// Whether it has every velocity of {-1, 0, 1}^dimensions.
  bool is_tensor_product() const { return size() == (dimensions == 2 ? 9 : 27); }
};

const SymbolicLattice& symbolic_lattice(std::string_view name);

int monomial(const Velocity& velocity, const Exponents& exponents);

/// Every moment with powers up to 2 and an order in the closed range, lowest order first.
std::vector<Exponents> moments_of_order(int dimensions, int lowest, int highest);

}  // namespace lbm::codegen
