#include "codegen/model/hermite.hpp"

#include <algorithm>

namespace lbm::codegen {
namespace {

using GiNaC::matrix;

Expression hermite_polynomial(const SymbolicLattice& lattice, const Velocity& c,
                              const Exponents& k) {
  Expression product = 1;
  for (int axis = 0; axis < 3; ++axis) {
    if (k[axis] == 1) product *= c[axis];
    if (k[axis] == 2) product *= c[axis] * c[axis] - lattice.cs2;
  }
  return product;
}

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

// The Hermite series. Polynomials that coincide on the lattice share one term.
matrix hermite_series(const SymbolicLattice& lattice, const Moments& hermite) {
  std::vector<Expressions> polynomials;
  Expressions coefficients;
  for (const auto& [k, moment] : hermite) {
    Expressions values;
    for (const Velocity& c : lattice.velocities)
      values.push_back(hermite_polynomial(lattice, c, k));
    if (std::ranges::all_of(values, [](const Expression& v) { return v.is_zero(); })) continue;
    const auto twin = std::ranges::find_if(polynomials, [&](const Expressions& other) {
      return std::ranges::equal(values, other, GiNaC::ex_is_equal());
    });
    if (twin != polynomials.end()) {
      coefficients[twin - polynomials.begin()] += moment;
    } else {
      polynomials.push_back(values);
      coefficients.push_back(moment);
    }
  }
  const auto count = static_cast<unsigned>(polynomials.size());
  matrix basis(count, lattice.size());
  matrix weighted(lattice.size(), count);
  matrix wanted(count, 1);
  for (unsigned k = 0; k < count; ++k) {
    wanted(k, 0) = coefficients[k];
    for (int q = 0; q < lattice.size(); ++q) {
      basis(k, q) = polynomials[k][q];
      weighted(q, k) = lattice.exact_weights[q] * polynomials[k][q];
    }
  }
  return weighted.mul(basis.mul(weighted).inverse()).mul(wanted);
}

// The lowest monomials that tell all the lattice's populations apart.
std::vector<Exponents> independent_monomials(const SymbolicLattice& lattice, matrix& rows) {
  std::vector<Exponents> chosen;
  for (const Exponents& k : moments_of_order(lattice.dimensions, 0, 6)) {
    if (std::ssize(chosen) == lattice.size()) break;
    for (int q = 0; q < lattice.size(); ++q) {
      rows(chosen.size(), q) = monomial(lattice.velocities[q], k);
    }
    if (rows.rank() > chosen.size()) chosen.push_back(k);
  }
  return chosen;
}

Expressions expand_by_matrix(Derivation& steps, const SymbolicLattice& lattice,
                             const Moments& hermite) {
  matrix rows(lattice.size(), lattice.size());
  const std::vector<Exponents> monomials = independent_monomials(lattice, rows);
  const matrix inverse = rows.inverse();

  // Scaling the moments like the last velocity's population saves scaling most populations.
  const Expression scale = GiNaC::abs(inverse(lattice.size() - 1, lattice.size() - 1));
  matrix raw = rows.mul(hermite_series(lattice, hermite));
  for (int k = 0; k < lattice.size(); ++k) {
    raw(k, 0) = steps.let(moment_name("raw", monomials[k]), raw(k, 0) * scale) / scale;
  }
  const matrix whole = inverse.mul(raw);

  Expressions f{whole(0, 0)};
  for (int q = 1; q < lattice.size(); q += 2) {
    const std::string pair = std::to_string(q);
    const Expression even = steps.let("even_" + pair, (whole(q, 0) + whole(q + 1, 0)) / 2);
    const Expression odd = steps.let_scaled("odd_" + pair, (whole(q, 0) - whole(q + 1, 0)) / 2);
    f.push_back(even + odd);
    f.push_back(even - odd);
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
                                     : expand_by_matrix(steps, lattice, hermite);
}

}  // namespace lbm::codegen
