#include "codegen/model/cell_model.hpp"

#include <cmath>

#include "codegen/model/collision.hpp"
#include "codegen/model/scalar.hpp"

namespace lbm::codegen {
namespace {

const SymbolicLattice& symbolic_scalar_lattice(const Physics& physics) {
  return symbolic_lattice(scalar_lattice(physics.dimensions).name);
}

void append(Expressions& list, const Expressions& more) {
  list.insert(list.end(), more.begin(), more.end());
}

Expressions rebuild(Derivation& steps, const FlowPhysics& flow, const Moments& moments) {
  const SymbolicLattice& lattice = symbolic_lattice(flow.lattice);
  const auto closure = collision_named(flow.collision).closure;
  return expand(steps, lattice, closure != nullptr ? closure(steps, lattice, moments) : moments);
}

Expressions as_stored(Derivation& steps, const Physics& physics, Storage storage,
                      const Moments& moments) {
  return storage == Storage::moments ? to_stored(physics.dimensions, moments)
                                     : rebuild(steps, *physics.flow, moments);
}

struct Sources {
  Expressions scalars;
  Expressions body_force;
};

Sources read_sources(Derivation& steps, const Physics& physics) {
  const bool is_timed = physics.flow && physics.flow->has_time_factor;
  const Expressions given = steps.inputs("source", physics.source_fields() + (is_timed ? 1 : 0));
  auto next = given.begin();
  Sources sources;
  for (const ScalarPhysics& scalar : physics.scalars) {
    sources.scalars.push_back(
        scalar.source_varies ? *next++ : steps.constant("uniform_source", scalar.source));
  }
  for (int axis = 0; physics.flow && axis < physics.dimensions; ++axis) {
    const Expression field = physics.flow->acceleration_varies[axis]
                                 ? *next++
                                 : steps.constant(moment_name("drive", first_order(axis)),
                                                  physics.flow->acceleration[axis]);
    sources.body_force.push_back(is_timed ? field * given.back() : field);
  }
  return sources;
}

// The body force and Boussinesq's buoyancy.
Expressions acceleration_of(Derivation& steps, const Physics& physics, const Sources& sources,
                            const Expressions& scalars) {
  Expressions excess;
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const Expression neutral = steps.constant("neutral", physics.scalars[i].neutral);
    excess.push_back(steps.let("above_neutral", scalars[i] - neutral));
  }
  Expressions acceleration;
  for (int axis = 0; axis < physics.dimensions; ++axis) {
    const Exponents k = first_order(axis);
    Expression sum = sources.body_force[axis];
    for (std::size_t i = 0; i < scalars.size(); ++i) {
      sum +=
          steps.constant(moment_name("buoyancy", k), physics.scalars[i].buoyancy[axis]) * excess[i];
    }
    acceleration.push_back(steps.let(moment_name("acceleration", k), sum));
  }
  return acceleration;
}

struct CellState {
  FlowCell flow;  // Only its populations and moments are set.
  Expression inverse_density;
  Expressions drift;  // Momentum over density.
  Expressions acceleration;
  std::vector<ScalarCell> scalars;
  Expressions scalar_values;
};

CellState read_state(Derivation& steps, const Physics& physics, Storage storage,
                     const std::string& name, const Expression& source_share) {
  const int dimensions = physics.dimensions;
  const int flow_count = !physics.flow ? 0
                         : storage == Storage::moments
                             ? moment_count(dimensions)
                             : lattice_named(physics.flow->lattice).size();
  const int scalar_count = scalar_lattice(dimensions).size();
  const Expressions in =
      steps.inputs(name, flow_count + scalar_count * static_cast<int>(physics.scalars.size()));

  CellState state;
  auto next = in.begin() + flow_count;
  const Sources sources = read_sources(steps, physics);
  for (const Expression& source : sources.scalars) {
    state.scalars.push_back(scalar_cell(steps, {next, next + scalar_count}, source, source_share));
    state.scalar_values.push_back(state.scalars.back().value);
    next += scalar_count;
  }
  if (!physics.flow) return state;

  FlowCell& flow = state.flow;
  if (storage == Storage::moments) {
    flow.moments = from_stored(dimensions, in);
  } else {
    const SymbolicLattice& lattice = symbolic_lattice(physics.flow->lattice);
    flow.populations.assign(in.begin(), in.begin() + flow_count);
    flow.moments = hermite_from_raw(steps, lattice, raw_moments(steps, lattice, flow.populations));
  }
  state.inverse_density = steps.reciprocal("inverse_rho", 1 + flow.moments[zeroth]);
  for (int axis = 0; axis < dimensions; ++axis) {
    state.drift.push_back(state.inverse_density * flow.moments[first_order(axis)]);
  }
  state.acceleration = acceleration_of(steps, physics, sources, state.scalar_values);
  return state;
}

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

// Smagorinsky's eddy viscosity from the cell's own stress (Hou et al., Fields Inst. Commun. 6,
// 1996).
Expression eddy_relaxation_time(Derivation& steps, const CellState& state, double constant,
                                const Expression& molecular) {
  const FlowCell& cell = state.flow;
  Expression squared = 0;
  for (const Exponents& k : moments_of_order(cell.dimensions(), 2, 2)) {
    const int a = axes_of(k)[0];
    const int b = axes_of(k)[1];
    const Expression stress =
        steps.let(moment_name("stress", k), cell.moments.at(k) -
                                                cell.moments.at(first_order(a)) * cell.velocity[b] +
                                                cell.velocity[a] * cell.force[b] / 2);
    squared += (a == b ? 1 : 2) * stress * stress;
  }
  const Expression size = steps.square_root("stress_size", squared);
  const Expression gain = steps.constant("eddy_gain", 18 * std::sqrt(2.0) * constant * constant);
  const Expression root =
      steps.square_root("eddy_root", molecular * molecular + gain * size * state.inverse_density);
  return steps.let("tau", (molecular + root) / 2);
}

// Returns the flow's next state, and leaves in `eddy_time` what turbulence adds to tau.
Expressions collide_flow(Derivation& steps, const Physics& physics, Storage storage,
                         CellState& state, Expression& eddy_time) {
  const FlowPhysics& flow = *physics.flow;
  FlowCell& cell = state.flow;
  add_sponges(steps, physics, state);
  const Expression density = steps.let("rho", 1 + cell.moments[zeroth]);
  for (int axis = 0; axis < physics.dimensions; ++axis) {
    const Exponents k = first_order(axis);
    cell.velocity.push_back(
        steps.let(moment_name("u", k), state.drift[axis] + state.acceleration[axis] / 2));
    cell.force.push_back(steps.let(moment_name("force", k), density * state.acceleration[axis]));
  }
  const Expression molecular = steps.constant("molecular_tau", flow.relaxation_time);
  cell.relaxation_time = flow.smagorinsky
                             ? eddy_relaxation_time(steps, state, *flow.smagorinsky, molecular)
                             : molecular;
  cell.magic = steps.constant("magic", flow.magic);
  cell.rate = steps.reciprocal("omega", cell.relaxation_time);
  eddy_time = steps.let("eddy_time", cell.relaxation_time - molecular);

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
    eddy_time *= steps.constant(
        "eddy_share", 1 / (3 * lattice.sound_speed_squared * physics.flow->turbulent_prandtl));
  }
  for (std::size_t i = 0; i < state.scalars.size(); ++i) {
    const Expression molecular =
        steps.constant("scalar_molecular_tau", physics.scalars[i].relaxation_time);
    const Expression odd_time = steps.let("scalar_tau", molecular + eddy_time);
    append(out, collide_scalar(steps, lattice, state.scalars[i], velocity, odd_time));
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
    Moments moments{{zeroth, value[0]}};
    for (const Exponents& k : moments_of_order(physics.dimensions, 1, 2)) {
      const int axis = axes_of(k)[0];
      const Expression lower = order_of(k) == 1 ? 1 + value[0] : moments[raised(k, axis, -1)];
      moments[k] =
          steps.let(moment_name("e", k), lower * (velocity[axis] + acceleration[axis] / 2));
    }
    state = as_stored(steps, physics, storage, moments);
  }
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const Expression total = steps.let("scalar_total", scalars[i] + sources.scalars[i] / 2);
    append(state, scalar_equilibrium(symbolic_scalar_lattice(physics), total, velocity));
  }
  steps.results("state", state);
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
