#include "codegen/model/wall_law.hpp"

#include <cmath>

#include "codegen/model/cell_state.hpp"

namespace lbm::codegen {
namespace {

using GiNaC::numeric;

constexpr double karman = 0.41;
constexpr double intercept = 5.2;

/// The sample's speed in wall units, from its Reynolds number u+ y+. Newton's method finds the
/// speed v over a smooth wall, whose y+ is Spalding's (J. Appl. Mech. 28, 1961). Roughness takes
/// ln(1 + 0.26 k+) / kappa from it, which is Colebrook's passage to Nikuradse's sand.
Expression speed_in_wall_units(Derivation& steps, const Expression& reynolds,
                               const Expression& roughness) {
  const Expression kappa = steps.constant("kappa", karman);
  const Expression over_kappa = steps.constant("over_kappa", 1 / karman);
  const Expression gain = steps.constant("spalding_gain", std::exp(-karman * intercept));
  const Expression sand = steps.let("sand", numeric(26, 100) * roughness);
  const Expression inverse_reynolds = steps.reciprocal("inverse_reynolds", reynolds);
  const Expression viscous = steps.square_root("viscous_guess", reynolds);
  const Expression logarithm = steps.call(Function::logarithm, "log_reynolds", reynolds + 2);
  Expression smooth = -steps.at_least("guess", -viscous, -over_kappa * logarithm);
  for (int pass = 0;; ++pass) {
    const Expression x = steps.let("x", kappa * smooth);
    const Expression power = steps.call(Function::exponential, "power", x);
    const Expression rest = steps.let("rest", power - 1 - x - x * x / 2);
    const Expression height = steps.let("y_plus", smooth + gain * (rest - x * x * x / 6));
    const Expression shift = steps.call(Function::logarithm, "shift", 1 + sand * height);
    Expression speed = steps.let("u_plus", smooth - over_kappa * shift);
    if (pass == 3) return speed;
    const Expression rise = steps.let("y_plus_slope", 1 + gain * kappa * rest);
    const Expression fading = steps.reciprocal("fading", 1 + sand * height);
    const Expression slope = steps.let("u_plus_slope", 1 - over_kappa * sand * rise * fading);
    const Expression miss =
        steps.call(Function::logarithm, "miss", speed * height * inverse_reynolds);
    const Expression stride = steps.reciprocal("stride", rise * speed + slope * height);
    smooth = steps.let("smooth", smooth - miss * speed * height * stride);
  }
}

/// A scalar's difference from the wall's, in wall units (Kader, Int. J. Heat Mass Transf. 24,
/// 1981).
Expression scalar_in_wall_units(Derivation& steps, const Expression& height, double prandtl) {
  const double root = 3.85 * std::cbrt(prandtl) - 1.3;
  const Expression offset = steps.constant(
      "kader_offset", root * root + 2.12 * std::log(prandtl) + WallConstants::missed_scalar_rise);
  const Expression conducted = steps.let("conducted", steps.constant("prandtl", prandtl) * height);
  const Expression squared = steps.let("conducted_squared", conducted * conducted);
  const Expression damping = steps.constant("kader_damping", 5 * std::pow(prandtl, 3));
  const Expression damped = steps.reciprocal("damped", 100 + 100 * damping * height);
  const Expression part = steps.let("blend_part", squared * damped);
  const Expression blend = steps.let("blend", squared * part + numeric(1, 1000));
  const Expression inverse = steps.reciprocal("inverse_blend", blend);
  const Expression inner = steps.call(Function::exponential, "inner_share", -squared * part);
  const Expression outer = steps.call(Function::exponential, "outer_share", -inverse);
  const Expression logarithm = steps.call(Function::logarithm, "log_height", 1 + height);
  return steps.let("scalar_plus",
                   conducted * inner + (numeric(212, 100) * logarithm + offset) * outer);
}

Expression between_zero_and_one(Derivation& steps, const Expression& value) {
  const Expression risen = steps.call(Function::positive_part, "risen", value);
  return steps.let("share", 1 - steps.call(Function::positive_part, "lacking", 1 - risen));
}

}  // namespace

Routine derive_friction_velocity(const FlowPhysics& flow) {
  Derivation steps;
  const Expressions sample = steps.inputs("sample", 3);
  const Expression fluidity = steps.constant("fluidity", 1 / flow.viscosity());
  const Expression reynolds =
      steps.let("reynolds", sample[0] * sample[1] * fluidity + numeric(1, 1000000));
  const Expression speed = speed_in_wall_units(steps, reynolds, sample[2]);
  steps.results("friction", {sample[0] * steps.reciprocal("inverse_u_plus", speed)});
  return steps.routine();
}

Routine derive_wall_law(const Physics& physics) {
  Derivation steps;
  const Expressions sample = steps.inputs("sample", 2);
  const Expression& friction = sample[0];
  const double viscosity = physics.flow->viscosity();
  const Expression fluidity = steps.constant("fluidity", 1 / viscosity);
  const Expression cell = steps.let("cell_plus", friction * fluidity);

  const Expression onset = steps.constant("onset", WallConstants::resolved);
  const Expression pace =
      steps.constant("pace", 1 / (WallConstants::unresolved - WallConstants::resolved));
  const Expression share = between_zero_and_one(steps, pace * (cell - onset));

  // Van Driest's damping (J. Aeronaut. Sci. 23, 1956).
  const Expression length = steps.let(
      "mixing_length",
      steps.constant("length_share", WallConstants::mixing_length / WallConstants::height) *
          sample[1]);
  const Expression decay = steps.call(Function::exponential, "decay", -length * cell / 26);
  const Expression damping = steps.let("damping", 1 - decay);
  const Expression kappa = steps.constant("kappa", karman);
  Expressions law{share * kappa * friction * length * damping * damping, share};

  const Expression height = steps.let("y_plus", cell * sample[1] + numeric(1, 1000));
  for (const ScalarPhysics& scalar : physics.scalars) {
    const double diffusivity = diffusivity_of(scalar, physics.dimensions);
    const Expression plus = scalar_in_wall_units(steps, height, viscosity / diffusivity);
    // Not u_tau over it, which in still fluid would miss the conduction.
    law.push_back(height * steps.reciprocal("conductance", plus * sample[1] * fluidity));
  }
  steps.results("law", law);
  return steps.routine();
}

Routine derive_wall_equilibrium(const FlowPhysics& flow) {
  Derivation steps;
  const Expressions value = steps.inputs("value", 4);
  const Expressions velocity(value.begin() + 1, value.end());
  const int dimensions = lattice_named(flow.lattice).dimensions;
  steps.results("f",
                rebuild(steps, flow, equilibrium_moments(steps, dimensions, value[0], velocity)));
  return steps.routine();
}

}  // namespace lbm::codegen
