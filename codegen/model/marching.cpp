#include "codegen/model/marching.hpp"

#include "codegen/model/hermite.hpp"

namespace lbm::codegen {
namespace {

// The moments of the populations with one velocity along the last axis.
Moments layer_moments(Derivation& steps, const SymbolicLattice& lattice, const Expressions& f,
                      int heading, const std::string& stem) {
  const int last = lattice.dimensions - 1;
  Moments moments;
  for (const Exponents& k : stored_moments(lattice.dimensions)) {
    if (k[last] != 0) {
      moments[k] = heading * moments.at(raised(k, last, -1));
      continue;
    }
    Expression sum = 0;
    for (int q = 0; q < lattice.size(); ++q) {
      if (lattice.velocities[q][last] == heading) sum += monomial(lattice.velocities[q], k) * f[q];
    }
    moments[k] = steps.let(moment_name(stem, k), sum);
  }
  return moments;
}

}  // namespace

Routine derive_marching(std::string_view lattice_name) {
  const SymbolicLattice& lattice = symbolic_lattice(lattice_name);
  const int dimensions = lattice.dimensions;
  Derivation steps;
  const Expressions f = steps.inputs("f", lattice.size());
  Moments behind = from_stored(dimensions, steps.inputs("behind", moment_count(dimensions)));
  Moments level = from_stored(dimensions, steps.inputs("level", moment_count(dimensions)));
  const Moments falling = layer_moments(steps, lattice, f, -1, "falling");
  const Moments staying = layer_moments(steps, lattice, f, 0, "staying");
  const Moments rising = layer_moments(steps, lattice, f, 1, "rising");
  for (const Exponents& k : stored_moments(dimensions)) {
    behind[k] = steps.let(moment_name("raw", k), behind[k] + falling.at(k));
    level[k] += staying.at(k);
  }
  steps.results("m", to_stored(dimensions, hermite_from_raw(steps, lattice, behind)));
  steps.results("next_behind", to_stored(dimensions, level));
  steps.results("next_level", to_stored(dimensions, rising));
  return steps.routine();
}

Routine derive_bouncing(std::string_view lattice_name) {
  const SymbolicLattice& lattice = symbolic_lattice(lattice_name);
  const int dimensions = lattice.dimensions;
  Derivation steps;
  const Expressions f = steps.inputs("f", lattice.size());
  Moments level = from_stored(dimensions, steps.inputs("level", moment_count(dimensions)));
  Expressions turned{0};
  for (int q = 1; q < lattice.size(); ++q) turned.push_back(f[opposite(q)]);
  for (const auto& [k, moment] : raw_moments(steps, lattice, turned)) level[k] += moment;
  steps.results("next_level", to_stored(dimensions, level));
  return steps.routine();
}

}  // namespace lbm::codegen
