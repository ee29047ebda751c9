#include "codegen/model/collision.hpp"

// BGK and TRT (Ginzburg, Verhaeghe & d'Humieres, Commun. Comput. Phys. 3, 2008).
namespace lbm::codegen {
namespace {

// The populations to add to what is kept. Their mass and momentum are what is missing, so both are
// conserved however the shares are rounded.
Expressions replenishment(Derivation& steps, const SymbolicLattice& lattice, const FlowCell& cell,
                          const Expression& keep_even, const Expression& keep_odd) {
  Moments gain = stress_gain(steps, cell, cell.rate);
  gain[zeroth] = steps.let("gain_0", (1 - keep_even) * cell.moments.at(zeroth) + cell.mass_source);
  for (int axis = 0; axis < lattice.dimensions; ++axis) {
    const Exponents k = first_order(axis);
    gain[k] =
        steps.let(moment_name("gain", k), (1 - keep_odd) * cell.moments.at(k) + cell.force[axis]);
  }
  return expand(steps, lattice, gain);
}

}  // namespace

Expressions collide_bgk(Derivation& steps, const SymbolicLattice& lattice, const FlowCell& cell) {
  const Expression keep = steps.let("keep", 1 - cell.rate);
  Expressions after = replenishment(steps, lattice, cell, keep, keep);
  for (int q = 0; q < lattice.size(); ++q) after[q] += keep * cell.populations[q];
  return after;
}

Expressions collide_trt(Derivation& steps, const SymbolicLattice& lattice, const FlowCell& cell) {
  const Expression half = GiNaC::numeric(1, 2);
  const Expression slack = steps.reciprocal("inverse_slack", cell.relaxation_time - half);
  const Expression odd_rate = steps.reciprocal("odd_rate", half + cell.magic * slack);
  const Expression keep_even = steps.let("keep_even", 1 - cell.rate);
  const Expression keep_odd = steps.let("keep_odd", 1 - odd_rate);

  const Expressions& f = cell.populations;
  Expressions after = replenishment(steps, lattice, cell, keep_even, keep_odd);
  after[0] += keep_even * f[0];
  for (int q = 1; q < lattice.size(); q += 2) {
    const std::string pair = std::to_string(q);
    const Expression sum = steps.let("sum_" + pair, f[q] + f[q + 1]);
    const Expression difference = steps.let("difference_" + pair, f[q] - f[q + 1]);
    const Expression even =
        steps.let("next_even_" + pair, (after[q] + after[q + 1] + keep_even * sum) / 2);
    const Expression odd =
        steps.let("next_odd_" + pair, (after[q] - after[q + 1] + keep_odd * difference) / 2);
    after[q] = even + odd;
    after[q + 1] = even - odd;
  }
  return after;
}

}  // namespace lbm::codegen
