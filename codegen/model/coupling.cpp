#include "codegen/model/coupling.hpp"

#include <cmath>

#include "codegen/model/cell_state.hpp"
#include "codegen/model/viscosity.hpp"

namespace lbm::codegen {
namespace {

bool keeps_higher_moments(const Physics& physics) {
  return physics.flow && !has_closure(physics.flow->collision);
}

int flow_sample_size(const Physics& physics) {
  if (!physics.flow) return 0;
  return moment_count(physics.dimensions) +
         (keeps_higher_moments(physics) ? lattice_named(physics.flow->lattice).size() - 1 : 0);
}

Expression odd_relaxation_time(Derivation& steps, const FlowPhysics& flow, const Expression& even) {
  if (!has_two_rates(flow.collision)) return even;
  const Expression half = GiNaC::numeric(1, 2);
  const Expression slack = steps.reciprocal("inverse_slack", even - half);
  const Expression magic = steps.constant("magic", flow.magic);
  return steps.let("odd_tau", half + magic * slack);
}

Expressions higher_sample(Derivation& steps, const FlowPhysics& flow, const FlowCell& cell) {
  const Expression odd_time = odd_relaxation_time(steps, flow, cell.relaxation_time);
  const Expression odd_rate = steps.reciprocal("odd_rate", odd_time);
  const Expressions lower = expand(steps, symbolic_lattice(flow.lattice), cell.moments);
  Expressions sample;
  for (std::size_t q = 1; q < lower.size(); q += 2) {
    const Expression ahead = steps.let("higher", cell.populations[q] - lower[q]);
    const Expression behind = steps.let("higher", cell.populations[q + 1] - lower[q + 1]);
    append(sample, {cell.rate * (ahead + behind) / 2, odd_rate * (ahead - behind) / 2});
  }
  return sample;
}

/// The samples at the corners of a block, and the multilinear fit through them.
class SampleBlock {
 public:
  SampleBlock(Derivation& steps, int dimensions, int size)
      : steps_(steps),
        dimensions_(dimensions),
        size_(size),
        corners_(steps.inputs("corners", size << dimensions)),
        offset_(steps.inputs("offset", dimensions)) {
    for (const Expression& offset : offset_)
      shares_.push_back(steps.let("share", offset + GiNaC::numeric(1, 2)));
  }

  /// By differences, so that a uniform value keeps its bits.
  Expression value(int index) const {
    Expressions line;
    for (int corner = 0; corner < 1 << dimensions_; ++corner) line.push_back(at(corner, index));
    for (const Expression& share : shares_) {
      for (std::size_t i = 0; i < line.size(); i += 2) {
        const Expression rise = steps_.let("rise", line[i + 1] - line[i]);
        line[i / 2] = steps_.let("between", line[i] + share * rise);
      }
      line.resize(line.size() / 2);
    }
    return line.front();
  }

  /// In the middle, along one axis or two different ones.
  Expression derivative(int index, std::initializer_list<int> axes) const {
    Expression sum = 0;
    for (int corner = 0; corner < 1 << dimensions_; ++corner) {
      Expression term = at(corner, index);
      for (const int axis : axes) term *= (corner >> axis & 1) != 0 ? 2 : -2;
      sum += term / (1 << dimensions_);
    }
    return steps_.let_scaled("derivative", sum);
  }

  /// What a unit second derivative along an axis adds to the fit.
  Expression bulge(int axis) const {
    return steps_.let("bulge", offset_[axis] * offset_[axis] / 2 - GiNaC::numeric(1, 8));
  }

 private:
  const Expression& at(int corner, int index) const { return corners_[corner * size_ + index]; }

  Derivation& steps_;
  int dimensions_;
  int size_;
  Expressions corners_;
  Expressions offset_;
  Expressions shares_;
};

/// The slopes of the strain rate give the velocity's second derivatives. Without them the coupling
/// is of first order.
void add_curvature(Derivation& steps, const SampleBlock& block, int dimensions,
                   Expressions& sample) {
  const std::vector<Exponents> order = stored_moments(dimensions);
  const auto stress_slope = [&](int a, int b, int along) {
    const auto index = std::ranges::find(order, second_order(a, b)) - order.begin();
    return block.derivative(static_cast<int>(index), {along});
  };
  const Expression strain = -3 * steps.reciprocal("inverse_rho", 1 + sample[0]) / 2;
  for (int a = 0; a < dimensions; ++a) {
    Expression along = 0;
    for (int b = 0; b < dimensions; ++b) {
      if (b == a) continue;
      const Expression twist = block.derivative(1 + b, {a, b});
      const Expression shear = stress_slope(a, b, b);
      const Expression across = steps.let("curvature", 2 * strain * shear - twist);
      sample[1 + a] += block.bulge(b) * across;
      Expression stretch = stress_slope(a, a, a);
      stretch -= stress_slope(b, b, a);
      along += (strain * stretch + twist) / (dimensions - 1);
    }
    along = steps.let("curvature", along);
    sample[1 + a] += block.bulge(a) * along;
  }
}

/// The fluid's own relaxation time and what turbulence adds, as the collision would find them from
/// the strain rate.
std::pair<Expression, Expression> times_of(Derivation& steps, const Physics& physics,
                                           const Moments& sample, const Expression& ratio) {
  const FlowPhysics& flow = *physics.flow;
  if (!flow.smagorinsky && !flow.shear_law) return {molecular_time_at(steps, flow, 0), 0};
  Expression squared = 0;
  for (const Exponents& k : moments_of_order(physics.dimensions, 2, 2))
    squared += (axes_of(k)[0] == axes_of(k)[1] ? 1 : 2) * sample.at(k) * sample.at(k);
  const Expression size = steps.square_root("stress_size", squared);
  const Expression inverse = steps.reciprocal("inverse_rho", 1 + sample.at(zeroth));
  const double constant = flow.smagorinsky.value_or(0);
  const Expression gain = steps.constant("eddy_gain", 4.5 * std::sqrt(2.0) * constant * constant);
  const Expression eddy_time = steps.let("eddy_time", gain * ratio * size * inverse);
  const Expression shear_gain =
      flow.shear_law ? steps.constant("shear_gain", 1.5 * std::sqrt(2.0)) : 0;
  return {molecular_time_at(steps, flow, shear_gain * ratio * size * inverse), eddy_time};
}

/// `kept` is what the collision leaves of the sample's stress.
Moments moments_after_collision(Derivation& steps, const Physics& physics, Moments sample,
                                const Expressions& acceleration, const Expression& kept) {
  const int dimensions = physics.dimensions;
  if (collision_named(physics.flow->collision).relaxation == relax_with_bulk_rate_one) {
    Expression trace = 0;
    for (int axis = 0; axis < dimensions; ++axis) trace += sample[second_order(axis, axis)];
    trace = steps.let("mean_normal_stress", trace / dimensions);
    for (int axis = 0; axis < dimensions; ++axis) sample[second_order(axis, axis)] -= trace;
  }
  const Expression density = steps.let("rho", 1 + sample[zeroth]);
  Moments after{{zeroth, sample[zeroth]}};
  for (const Exponents& k : moments_of_order(dimensions, 1, 2)) {
    const int a = axes_of(k).front();
    const int b = axes_of(k).back();
    const Expression u = sample[first_order(b)];
    after[k] =
        steps.let(moment_name("next", k),
                  order_of(k) == 1 ? density * (u + acceleration[a] / 2)
                                   : after[first_order(a)] * u +
                                         density * sample[first_order(a)] * acceleration[b] / 2 +
                                         kept * sample[k]);
  }
  return after;
}

}  // namespace

int sample_size(const Physics& physics) {
  return flow_sample_size(physics) +
         static_cast<int>(physics.scalars.size()) * (1 + physics.dimensions);
}

Routine derive_sampling(const Physics& physics, Storage storage) {
  Derivation steps;
  CellState state = read_state(steps, physics, storage, "in", GiNaC::numeric(1, 2));
  Expressions sample;
  Expressions velocity(physics.dimensions);
  Expression eddy_time = 0;
  if (physics.flow) {
    eddy_time = scalar_eddy_time(steps, physics, ready_for_collision(steps, physics, state));
    const FlowCell& cell = state.flow;
    velocity = cell.velocity;
    sample.push_back(cell.moments.at(zeroth));
    append(sample, velocity);
    for (const Exponents& k : moments_of_order(physics.dimensions, 2, 2))
      sample.push_back(cell.rate * stress_of(steps, cell, k));
    if (keeps_higher_moments(physics)) append(sample, higher_sample(steps, *physics.flow, cell));
  }
  for (std::size_t i = 0; i < state.scalars.size(); ++i) {
    const ScalarCell& scalar = state.scalars[i];
    const Expression time = scalar_relaxation_time(steps, physics, i, eddy_time, velocity);
    const Expression rate = steps.reciprocal("scalar_odd_rate", time);
    sample.push_back(scalar.value);
    for (int axis = 0; axis < physics.dimensions; ++axis) {
      const Expression flux = scalar.populations[1 + 2 * axis] - scalar.populations[2 + 2 * axis];
      sample.push_back(rate * steps.let("diffusive_flux", flux - scalar.value * velocity[axis]));
    }
  }
  steps.results("sample", sample);
  return steps.routine();
}

Routine derive_interpolation(const Physics& physics) {
  Derivation steps;
  Expressions sample(sample_size(physics));
  const SampleBlock block(steps, physics.dimensions, static_cast<int>(sample.size()));
  for (int index = 0; index < std::ssize(sample); ++index) sample[index] = block.value(index);
  if (physics.flow) add_curvature(steps, block, physics.dimensions, sample);
  steps.results("sample", sample);
  return steps.routine();
}

Routine derive_ghost_state(const Physics& physics, Storage storage) {
  Derivation steps;
  const int dimensions = physics.dimensions;
  const Expressions sample = steps.inputs("sample", sample_size(physics));
  const Expression ratio = steps.inputs("ratio", 1).front();
  const Sources sources = read_sources(steps, physics);
  const auto scalar_sample = [&](std::size_t scalar, int part) {
    return sample[flow_sample_size(physics) + scalar * (1 + dimensions) + part];
  };
  const auto kept_at = [&](const Expression& time) {
    return steps.let("kept", (time - 1) * ratio);
  };
  Expressions scalars(physics.scalars.size());
  for (std::size_t i = 0; i < scalars.size(); ++i) scalars[i] = scalar_sample(i, 0);

  Expressions state;
  Expressions velocity(dimensions);
  Expression eddy_time = 0;
  if (const std::optional<FlowPhysics>& flow = physics.flow) {
    const Moments lower = from_stored(dimensions, sample);
    velocity.assign(sample.begin() + 1, sample.begin() + 1 + dimensions);
    Expression molecular;
    std::tie(molecular, eddy_time) = times_of(steps, physics, lower, ratio);
    if (flow->has_wall_model) eddy_time = steps.at_least("eddy_time", eddy_time, sources.wall_time);
    const Expression time = steps.let("tau", molecular + eddy_time);
    const Expression kept = kept_at(time);
    const Expressions acceleration = acceleration_of(steps, physics, sources, scalars);
    const Moments after = moments_after_collision(steps, physics, lower, acceleration, kept);
    state = as_stored(steps, physics, storage, after);
    if (keeps_higher_moments(physics)) {
      const Expression kept_odd = kept_at(odd_relaxation_time(steps, *flow, time));
      for (std::size_t q = 1; q < state.size(); q += 2) {
        const Expression even = steps.let("even", kept * sample[lower.size() + q - 1]);
        state[q] += even + kept_odd * sample[lower.size() + q];
        state[q + 1] += even - kept_odd * sample[lower.size() + q];
        state[0] -= 2 * even;
      }
    }
    eddy_time = scalar_eddy_time(steps, physics, eddy_time);
  }
  for (std::size_t i = 0; i < scalars.size(); ++i) {
    const Expression kept = kept_at(scalar_relaxation_time(steps, physics, i, eddy_time, velocity));
    const Expression total = steps.let("scalar_total", scalars[i] + sources.scalars[i] / 2);
    Expressions g =
        scalar_equilibrium(symbolic_scalar_lattice(physics), total, Expressions(dimensions));
    for (int axis = 0; axis < dimensions; ++axis) {
      const Expression flux =
          steps.let("flux", scalars[i] * velocity[axis] + kept * scalar_sample(i, 1 + axis));
      g[1 + 2 * axis] += flux / 2;
      g[2 + 2 * axis] -= flux / 2;
    }
    append(state, g);
  }
  steps.results("state", state);
  return steps.routine();
}

}  // namespace lbm::codegen
