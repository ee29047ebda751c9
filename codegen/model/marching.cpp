#include "codegen/model/marching.hpp"

#include "codegen/model/hermite.hpp"

namespace lbm::codegen {
namespace {

std::vector<Exponents> moments_within_layer(int dimensions) {
  std::vector<Exponents> within = stored_moments(dimensions);
  std::erase_if(within, [&](const Exponents& k) { return k[dimensions - 1] != 0; });
  return within;
}

// Those moments of the populations that have one velocity along the last axis.
Expressions layer_moments(Derivation& steps, const SymbolicLattice& lattice, const Expressions& f,
                          int heading, const std::string& stem) {
  Expressions moments;
  for (const Exponents& k : moments_within_layer(lattice.dimensions)) {
    Expression sum = 0;
    for (int q = 0; q < lattice.size(); ++q) {
      const Velocity& c = lattice.velocities[q];
      if (c[lattice.dimensions - 1] == heading) sum += monomial(c, k) * f[q];
    }
    moments.push_back(steps.let(moment_name(stem, k), sum));
  }
  return moments;
}

// The velocity along the last axis gives their other moments.
void add_layer(Moments& sums, int dimensions, const Expressions& layer, int heading) {
  auto moment = layer.begin();
  for (Exponents k : moments_within_layer(dimensions)) {
    for (Expression share = *moment++; order_of(k) <= 2; ++k[dimensions - 1], share *= heading) {
      sums[k] += share;
    }
  }
}

}  // namespace

Routine derive_marching(std::string_view lattice_name) {
  const SymbolicLattice& lattice = symbolic_lattice(lattice_name);
  const int dimensions = lattice.dimensions;
  Derivation steps;
  const Expressions f = steps.inputs("f", lattice.size());
  Moments behind = from_stored(dimensions, steps.inputs("behind", moment_count(dimensions)));
  const Expressions risen = steps.inputs("level", moment_count(dimensions - 1));

  add_layer(behind, dimensions, layer_moments(steps, lattice, f, -1, "falling"), -1);
  for (auto& [k, moment] : behind) moment = steps.let(moment_name("raw", k), moment);
  steps.results("m", to_stored(dimensions, hermite_from_raw(steps, lattice, behind)));

  Moments level;
  add_layer(level, dimensions, risen, 1);
  add_layer(level, dimensions, layer_moments(steps, lattice, f, 0, "staying"), 0);
  steps.results("next_behind", to_stored(dimensions, level));
  steps.results("next_level", layer_moments(steps, lattice, f, 1, "rising"));
  return steps.routine();
}

Routine derive_bouncing(std::string_view lattice_name) {
  const SymbolicLattice& lattice = symbolic_lattice(lattice_name);
  const int dimensions = lattice.dimensions;
  Derivation steps;
  const Expressions f = steps.inputs("f", lattice.size());
  Moments gathered = from_stored(dimensions, steps.inputs("before", moment_count(dimensions)));
  Expressions turned{0};
  for (int q = 1; q < lattice.size(); ++q) turned.push_back(f[opposite(q)]);
  for (const auto& [k, moment] : raw_moments(steps, lattice, turned)) gathered[k] += moment;
  steps.results("after", to_stored(dimensions, gathered));
  return steps.routine();
}

}  // namespace lbm::codegen
