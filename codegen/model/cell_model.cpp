#include "codegen/model/cell_model.hpp"

#include "codegen/model/cell_state.hpp"

namespace lbm::codegen {
namespace {

// Equal damping of density and velocity keeps the impedance, so that the layer reflects nothing
// (Israeli & Orszag, J. Comput. Phys. 41, 1981).
void add_sponges(Derivation& steps, const Physics& physics, CellState& state) {
  const int sponges = static_cast<int>(physics.flow->sponges.size());
  const Expressions pull = steps.inputs("pull", sponges);
  const Expressions memory = steps.inputs("memory", sponges);
  const Expressions means = steps.inputs("mean", sponges * (1 + physics.dimensions));
  Expressions next_means;
  for (int sponge = 0; sponge < sponges; ++sponge) {
    for (int i = 0; i <= physics.dimensions; ++i) {
      const Expression& mean = means[next_means.size()];
      const Expression now = i == 0 ? state.flow.moments[zeroth] : state.drift[i - 1];
      const Expression gap = steps.let("sponge_gap", now - mean);
      Expression& damped = i == 0 ? state.flow.mass_source : state.acceleration[i - 1];
      damped = steps.let("damped", damped - pull[sponge] * gap);
      next_means.push_back(mean + memory[sponge] * gap);
    }
  }
  steps.results("next_mean", next_means);
}

// Returns the flow's next state, and leaves in `eddy_time` what turbulence adds to tau.
Expressions collide_flow(Derivation& steps, const Physics& physics, Storage storage,
                         CellState& state, Expression& eddy_time) {
  const FlowPhysics& flow = *physics.flow;
  FlowCell& cell = state.flow;
  add_sponges(steps, physics, state);
  eddy_time = ready_for_collision(steps, physics, state);
  const Collision& collision = collision_named(flow.collision);
  if (collision.population_operator != nullptr)
    return collision.population_operator(steps, symbolic_lattice(flow.lattice), cell);
  return as_stored(steps, physics, storage, collision.relaxation(steps, cell));
}

}  // namespace

Routine derive_collision(const Physics& physics, Storage storage) {
  Derivation steps;
  CellState state = read_state(steps, physics, storage, "in", GiNaC::numeric(1, 2));
  const SymbolicLattice& lattice = symbolic_scalar_lattice(physics);
  Expressions out;
  Expressions velocity(physics.dimensions);
  Expression eddy_time = 0;
  if (physics.flow) {
    out = collide_flow(steps, physics, storage, state, eddy_time);
    velocity = state.flow.velocity;
    eddy_time = scalar_eddy_time(steps, physics, eddy_time);
  }
  const Sources& sources = state.sources;
  for (Expression& along : velocity) {
    if (physics.has_conduction()) along = steps.let("carrier", sources.in_fluid * along);
  }
  for (std::size_t i = 0; i < state.scalars.size(); ++i) {
    Expression odd_time = scalar_relaxation_time(steps, physics, i, eddy_time, velocity);
    if (physics.scalars[i].conducts)
      odd_time = steps.let("medium_tau", sources.in_fluid * odd_time + sources.solid_times[i]);
    append(out, collide_scalar(steps, lattice, state.scalars[i], velocity, odd_time,
                               physics.bounds_scalar_magic()));
  }
  steps.results("out", out);
  return steps.routine();
}

Routine derive_observation(const Physics& physics, Storage storage) {
  Derivation steps;
  CellState state = read_state(steps, physics, storage, "state", GiNaC::numeric(-1, 2));
  Expressions value(4);
  value[0] = state.flow.moments[zeroth];
  for (std::size_t axis = 0; axis < state.drift.size(); ++axis) {
    value[1 + axis] = state.drift[axis] - state.acceleration[axis] / 2;
  }
  append(value, state.scalar_values);
  steps.results("value", value);
  return steps.routine();
}

Routine derive_equilibrium(const Physics& physics, Storage storage) {
  Derivation steps;
  const Expressions value = steps.inputs("value", 4 + static_cast<int>(physics.scalars.size()));
  const Expressions velocity(value.begin() + 1, value.begin() + 4);
  const Expressions scalars(value.begin() + 4, value.end());
  const Sources sources = read_sources(steps, physics);
  Expressions state;
  if (physics.flow) {
    const Expressions acceleration = acceleration_of(steps, physics, sources, scalars);
    Expressions pushed = velocity;
    for (int axis = 0; axis < physics.dimensions; ++axis) pushed[axis] += acceleration[axis] / 2;
    state = as_stored(steps, physics, storage,
                      equilibrium_moments(steps, physics.dimensions, value[0], pushed));
  }
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const Expression total = steps.let("scalar_total", scalars[i] + sources.scalars[i] / 2);
    Expressions carrier = velocity;
    for (Expression& along : carrier) along *= sources.in_fluid;
    append(state, scalar_equilibrium(symbolic_scalar_lattice(physics), total, carrier));
  }
  steps.results("state", state);
  return steps.routine();
}

Routine derive_drives(const Physics& physics) {
  Derivation steps;
  const Expressions value = steps.inputs("value", 4 + static_cast<int>(physics.scalars.size()));
  const Sources sources = read_sources(steps, physics);
  Expressions drives = acceleration_of(steps, physics, sources, {value.begin() + 4, value.end()});
  drives.resize(3);
  append(drives, sources.scalars);
  steps.results("drive", drives);
  return steps.routine();
}

Routine derive_projection(const FlowPhysics& flow) {
  Derivation steps;
  const SymbolicLattice& lattice = symbolic_lattice(flow.lattice);
  const Moments raw = raw_moments(steps, lattice, steps.inputs("f", lattice.size()));
  steps.results("m", to_stored(lattice.dimensions, hermite_from_raw(steps, lattice, raw)));
  return steps.routine();
}

Routine derive_rebuilding(const FlowPhysics& flow) {
  Derivation steps;
  const int dimensions = lattice_named(flow.lattice).dimensions;
  const Moments moments = from_stored(dimensions, steps.inputs("m", moment_count(dimensions)));
  steps.results("f", rebuild(steps, flow, moments));
  return steps.routine();
}

}  // namespace lbm::codegen
