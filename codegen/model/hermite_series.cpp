#include "codegen/model/hermite_series.hpp"

#include <algorithm>

namespace lbm::codegen {
namespace {

Expressions hermite_polynomial(const SymbolicLattice& lattice, const Exponents& k) {
  Expressions values;
  for (const Velocity& c : lattice.velocities) {
    Expression product = 1;
    for (int axis = 0; axis < 3; ++axis) {
      if (k[axis] == 1) product *= c[axis];
      if (k[axis] == 2) product *= c[axis] * c[axis] - lattice.cs2;
    }
    values.push_back(product);
  }
  return values;
}

// For each population, what it takes of each moment. Polynomials that coincide on the lattice share
// one term of the series, and those that vanish on it have none.
std::vector<Moments> series_shares(const SymbolicLattice& lattice, const Moments& hermite) {
  std::vector<Expressions> polynomials;
  std::map<Exponents, unsigned> term_of;
  for (const auto& [k, moment] : hermite) {
    const Expressions values = hermite_polynomial(lattice, k);
    if (std::ranges::all_of(values, [](const Expression& v) { return v.is_zero(); })) continue;
    const auto twin = std::ranges::find_if(polynomials, [&](const Expressions& other) {
      return std::ranges::equal(values, other, GiNaC::ex_is_equal());
    });
    term_of[k] = static_cast<unsigned>(twin - polynomials.begin());
    if (twin == polynomials.end()) polynomials.push_back(values);
  }
  const auto count = static_cast<unsigned>(polynomials.size());
  GiNaC::matrix basis(count, lattice.size());
  GiNaC::matrix weighted(lattice.size(), count);
  for (unsigned term = 0; term < count; ++term) {
    for (int q = 0; q < lattice.size(); ++q) {
      basis(term, q) = polynomials[term][q];
      weighted(q, term) = lattice.exact_weights[q] * polynomials[term][q];
    }
  }
  const GiNaC::matrix dual = weighted.mul(basis.mul(weighted).inverse());
  std::vector<Moments> shares(lattice.size());
  for (int q = 0; q < lattice.size(); ++q) {
    for (const auto& [k, term] : term_of) shares[q][k] = dual(q, term);
  }
  return shares;
}

// Velocities that are mirror images of each other take the same part of the series from the moments
// of one parity, up to its sign. Each such part is named once.
class SeriesParts {
 public:
  SeriesParts(Derivation& steps, const Moments& hermite) : steps_(steps), hermite_(hermite) {
    for (int axis = 0; axis < 3; ++axis) trace_ += hermite.at(second_order(axis, axis));
    trace_ = steps.let("trace", trace_);
  }

  Expression sum(const Moments& shares, bool odd) {
    Moments by_parity;
    for (const auto& [k, share] : shares) {
      if ((order_of(k) % 2 == 1) == odd)
        by_parity[{k[0] % 2, k[1] % 2, k[2] % 2}] += share * hermite_.at(k);
    }
    if (!odd) by_parity[zeroth] = with_trace(shares, by_parity[zeroth]);
    Expression total = 0;
    for (const auto& [parity, part] : by_parity) total += named(moment_name("part", parity), part);
    return total;
  }

 private:
  // Two of the three normal stresses always have the same share.
  Expression with_trace(const Moments& shares, Expression part) {
    const Expression& xx = shares.at(second_order(0, 0));
    const Expression common =
        xx.is_equal(shares.at(second_order(1, 1))) ? xx : shares.at(second_order(2, 2));
    for (int axis = 0; axis < 3; ++axis) part -= common * hermite_.at(second_order(axis, axis));
    const Expression mass = shares.at(zeroth) * hermite_.at(zeroth);
    return part - mass + named("isotropic", mass + common * trace_);
  }

  Expression named(const std::string& name, const Expression& part) {
    for (const auto& [known, symbol] : known_) {
      if ((part - known).expand().is_zero()) return symbol;
      if ((part + known).expand().is_zero()) return -symbol;
    }
    known_.emplace_back(part, steps_.let_unless_shift(name, part));
    return known_.back().second;
  }

  Derivation& steps_;
  const Moments& hermite_;
  Expression trace_;
  std::vector<std::pair<Expression, Expression>> known_;
};

}  // namespace

// The populations along the axes take the momentum that the others leave, and the one at rest takes
// the mass.
Expressions expand_as_series(Derivation& steps, const SymbolicLattice& lattice,
                             const Moments& hermite) {
  const std::vector<Moments> shares = series_shares(lattice, hermite);
  SeriesParts parts(steps, hermite);
  Moments left = hermite;
  Expressions f(lattice.size());
  for (int q = lattice.size() - 2; q > 0; q -= 2) {
    const Velocity& c = lattice.velocities[q];
    const bool is_axis = std::abs(c[0]) + std::abs(c[1]) + std::abs(c[2]) == 1;
    const Expression even = parts.sum(shares[q], false);
    const Expression odd = is_axis ? left.at(c) / 2 : parts.sum(shares[q], true);
    left[zeroth] -= 2 * even;
    for (int axis = 0; axis < 3; ++axis) left[first_order(axis)] -= 2 * c[axis] * odd;

    const Expression named_even = steps.let("even_" + std::to_string(q), even);
    const Expression named_odd = is_axis ? steps.let("odd_" + std::to_string(q), 2 * odd) / 2
                                         : steps.let("odd_" + std::to_string(q), odd);
    f[q] = named_even + named_odd;
    f[q + 1] = named_even - named_odd;
  }
  f[0] = left[zeroth];
  return f;
}

}  // namespace lbm::codegen
