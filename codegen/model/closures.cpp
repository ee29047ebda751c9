#include "codegen/model/collision.hpp"

// The moments above second order, from the lower ones. With v the mean velocity and S the excess of
// the covariance over the sound speed squared, each closure is a recurrence in the order.
namespace lbm::codegen {
namespace {

struct Spread {
  Expressions mean;
  Moments excess;
};

Spread spread_of(Derivation& steps, int dimensions, const Moments& moments) {
  Spread spread;
  const Expression inverse = steps.reciprocal("inverse_rho", 1 + moments.at(zeroth));
  for (int axis = 0; axis < dimensions; ++axis) {
    const Exponents k = first_order(axis);
    spread.mean.push_back(steps.let(moment_name("v", k), inverse * moments.at(k)));
  }
  for (const Exponents& k : moments_of_order(dimensions, 2, 2)) {
    const Expression square = spread.mean[axes_of(k)[0]] * spread.mean[axes_of(k)[1]];
    spread.excess[k] = steps.let(moment_name("s", k), inverse * moments.at(k) - square);
  }
  return spread;
}

// a(k + e_i) = v_i a(k) + sum over j of k_j S_ij base(k - e_j)
void recur(Derivation& steps, const Spread& spread, int highest, const Moments& base, Moments& a) {
  const int dimensions = static_cast<int>(spread.mean.size());
  for (const Exponents& wanted : moments_of_order(dimensions, 3, highest)) {
    // Leaving along an axis of power one gives the fewest terms.
    int i = axes_of(wanted)[0];
    for (int axis = 0; axis < dimensions; ++axis) {
      if (wanted[axis] == 1) i = axis;
    }
    const Exponents k = raised(wanted, i, -1);
    Expression moment = spread.mean[i] * a.at(k);
    for (int j = 0; j < dimensions; ++j) {
      if (k[j] == 0) continue;
      moment += k[j] * spread.excess.at(second_order(i, j)) * base.at(raised(k, j, -1));
    }
    a[wanted] = steps.let(moment_name("a", wanted), moment);
  }
}

}  // namespace

Moments close_with_nothing(Derivation& /*steps*/, const SymbolicLattice& /*lattice*/,
                           Moments moments) {
  return moments;
}

// First order in S (Malaspinas, arXiv:1505.06900, 2015). Only a tensor-product lattice carries
// Hermite polynomials above third order.
Moments close_recursively(Derivation& steps, const SymbolicLattice& lattice, Moments moments) {
  const int highest = lattice.is_tensor_product() ? 2 * lattice.dimensions : 3;
  const Spread spread = spread_of(steps, lattice.dimensions, moments);
  Moments equilibrium = moments;
  for (const Exponents& k : moments_of_order(lattice.dimensions, 2, highest - 2)) {
    const int axis = axes_of(k)[0];
    equilibrium[k] =
        steps.let(moment_name("e", k), spread.mean[axis] * equilibrium.at(raised(k, axis, -1)));
  }
  recur(steps, spread, highest, equilibrium, moments);
  return moments;
}

// Every cumulant above second order is zero: the cumulant collision of Geier et al. (2015) with its
// higher rates at one.
Moments close_as_gaussian(Derivation& steps, const SymbolicLattice& lattice, Moments moments) {
  const Spread spread = spread_of(steps, lattice.dimensions, moments);
  recur(steps, spread, 2 * lattice.dimensions, moments, moments);
  return moments;
}

}  // namespace lbm::codegen
