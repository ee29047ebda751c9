#include "codegen/model/hermite.hpp"

#include "codegen/model/hermite_series.hpp"

namespace lbm::codegen {
namespace {

// One three-point transform per axis (Geier et al., Comput. Math. Appl. 70, 2015). Along a finished
// axis, the indices 0, 1 and 2 of the table stand for the velocities 0, 1 and -1.
Expressions expand_by_axes(Derivation& steps, const SymbolicLattice& lattice, Moments table) {
  for (int axis = 0; axis < lattice.dimensions; ++axis) {
    const std::string stem = std::string("along_") + "xyz"[axis];
    for (const Exponents& k : moments_of_order(lattice.dimensions, 0, 6)) {
      if (k[axis] != 0) continue;
      const Expression zero = table[k];
      const Expression one = table[raised(k, axis)];
      const Expression two = steps.let_scaled(stem, table[raised(k, axis, 2)] + lattice.cs2 * zero);
      table[k] = steps.let_scaled(stem, zero - two);
      table[raised(k, axis)] = steps.let_scaled(stem, (two + one) / 2);
      table[raised(k, axis, 2)] = steps.let_scaled(stem, (two - one) / 2);
    }
  }
  Expressions f;
  for (const Velocity& c : lattice.velocities) {
    f.push_back(table[{(c[0] + 3) % 3, (c[1] + 3) % 3, (c[2] + 3) % 3}]);
  }
  return f;
}

}  // namespace

std::vector<int> axes_of(const Exponents& exponents) {
  std::vector<int> axes;
  for (int axis = 0; axis < 3; ++axis) axes.insert(axes.end(), exponents[axis], axis);
  return axes;
}

std::string moment_name(const std::string& stem, const Exponents& exponents) {
  std::string name = stem + (exponents == zeroth ? "_0" : "_");
  for (const int axis : axes_of(exponents)) name += "xyz"[axis];
  return name;
}

std::vector<Exponents> stored_moments(int dimensions) { return moments_of_order(dimensions, 0, 2); }

Moments from_stored(int dimensions, const Expressions& values) {
  Moments moments;
  auto value = values.begin();
  for (const Exponents& k : stored_moments(dimensions)) moments[k] = *value++;
  return moments;
}

Expressions to_stored(int dimensions, const Moments& moments) {
  Expressions values;
  for (const Exponents& k : stored_moments(dimensions)) values.push_back(moments.at(k));
  return values;
}

Moments raw_moments(Derivation& steps, const SymbolicLattice& lattice, const Expressions& f) {
  Moments raw{{zeroth, f[0]}};
  for (int q = 1; q < lattice.size(); q += 2) {
    const Expression sum = steps.let("sum_" + std::to_string(q), f[q] + f[q + 1]);
    const Expression difference = steps.let("difference_" + std::to_string(q), f[q] - f[q + 1]);
    for (const Exponents& k : stored_moments(lattice.dimensions)) {
      raw[k] += monomial(lattice.velocities[q], k) * (order_of(k) == 1 ? difference : sum);
    }
  }
  for (const Exponents& k : stored_moments(lattice.dimensions)) {
    raw[k] = steps.let(moment_name("m", k), raw[k]);
  }
  return raw;
}

Moments hermite_from_raw(Derivation& steps, const SymbolicLattice& lattice, Moments raw) {
  for (int axis = 0; axis < lattice.dimensions; ++axis) {
    const Exponents k = second_order(axis, axis);
    raw[k] = steps.let(moment_name("a", k), raw[k] - lattice.cs2 * raw[zeroth]);
  }
  return raw;
}

Expressions expand(Derivation& steps, const SymbolicLattice& lattice, const Moments& hermite) {
  return lattice.is_tensor_product() ? expand_by_axes(steps, lattice, hermite)
                                     : expand_as_series(steps, lattice, hermite);
}

}  // namespace lbm::codegen
