#include "codegen/model/collision.hpp"

namespace lbm::codegen {

Moments stress_gain(Derivation& steps, const FlowCell& cell, const Expression& rate) {
  const Expression force_share = steps.let("force_share", 1 - rate / 2);
  Expressions pushed;
  Expressions driven;
  for (int axis = 0; axis < cell.dimensions(); ++axis) {
    const Exponents k = first_order(axis);
    const Expression flux =
        steps.let(moment_name("flux", k), cell.moments.at(k) + cell.force[axis] / 2);
    pushed.push_back(steps.let(moment_name("pushed", k), force_share * cell.force[axis]));
    driven.push_back(steps.let(moment_name("driven", k), rate * flux + pushed[axis]));
  }
  Moments gain;
  for (const Exponents& k : moments_of_order(cell.dimensions(), 2, 2)) {
    const int a = axes_of(k)[0];
    const int b = axes_of(k)[1];
    gain[k] = steps.let(moment_name("gain", k),
                        driven[a] * cell.velocity[b] + pushed[b] * cell.velocity[a]);
  }
  return gain;
}

// Latt & Chopard, Math. Comput. Simul. 72, 2006.
Moments relax_at_one_rate(Derivation& steps, const FlowCell& cell) {
  const Expression keep = steps.let("keep", 1 - cell.rate);
  Moments after = stress_gain(steps, cell, cell.rate);
  for (auto& [k, moment] : after) moment += keep * cell.moments.at(k);
  after[zeroth] = cell.moments.at(zeroth) + cell.mass_source;
  for (int axis = 0; axis < cell.dimensions(); ++axis) {
    after[first_order(axis)] = cell.moments.at(first_order(axis)) + cell.force[axis];
  }
  for (auto& [k, moment] : after) moment = steps.let(moment_name("next", k), moment);
  return after;
}

// The trace goes straight to equilibrium, which damps sound (Geier et al. 2015).
Moments relax_with_bulk_rate_one(Derivation& steps, const FlowCell& cell) {
  Moments after = relax_at_one_rate(steps, cell);
  Expression shortfall = 0;
  for (int axis = 0; axis < cell.dimensions(); ++axis) {
    const Expression flux = cell.moments.at(first_order(axis)) + 3 * cell.force[axis] / 2;
    shortfall += steps.let("trace_flux", flux) * cell.velocity[axis];
    shortfall -= after[second_order(axis, axis)];
  }
  shortfall = steps.let("trace_shortfall", shortfall);
  for (int axis = 0; axis < cell.dimensions(); ++axis) {
    Expression& moment = after[second_order(axis, axis)];
    moment = steps.let("next_normal", moment + shortfall / cell.dimensions());
  }
  return after;
}

}  // namespace lbm::codegen
