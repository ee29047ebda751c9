#include "codegen/model/viscosity.hpp"

#include <cmath>

namespace lbm::codegen {
namespace {

/// Keeps a logarithm finite in a fluid at rest.
Expression least_rate() { return GiNaC::pow(10, -15); }

Expression at_most(Derivation& steps, const std::string& name, const Expression& value,
                   const Expression& most) {
  return steps.let(name,
                   value - steps.call(Function::positive_part, name + "_excess", value - most));
}

struct SlopedViscosity {
  Expression value;
  Expression slope;  ///< By the logarithm of the shear rate.
};

SlopedViscosity power_law(Derivation& steps, const ShearLaw& law, const Expression& log_rate,
                          bool is_bounded) {
  const Expression thinning = steps.constant("thinning", law.index - 1);
  const Expression log_scale = steps.constant("log_consistency", std::log(law.scale));
  Expression logarithm = steps.let("log_viscosity", log_scale + thinning * log_rate);
  if (is_bounded) {
    logarithm =
        steps.at_least("log_viscosity", logarithm, steps.constant("log_min", std::log(law.min)));
    logarithm =
        at_most(steps, "log_viscosity", logarithm, steps.constant("log_max", std::log(law.max)));
  }
  const Expression viscosity = steps.call(Function::exponential, "power_law", logarithm);
  return {viscosity, thinning * viscosity};
}

// Yasuda, Armstrong & Cohen, Rheol. Acta 20, 1981.
SlopedViscosity carreau_yasuda(Derivation& steps, const ShearLaw& law, const Expression& log_rate) {
  const Expression sharpness = steps.constant("sharpness", law.sharpness);
  const Expression log_time = steps.constant("log_time", std::log(law.time));
  const Expression log_power = steps.let("log_power", sharpness * (log_rate + log_time));
  // What would overflow is taken out of the power, and put back in its logarithm.
  const Expression excess = steps.call(Function::positive_part, "log_power_excess", log_power - 60);
  const Expression power = steps.call(Function::exponential, "power", log_power - excess);
  const Expression logarithm = steps.call(Function::logarithm, "log_sum", 1 + power);
  const Expression exponent = steps.constant("exponent", (law.index - 1) / law.sharpness);
  const Expression share =
      steps.call(Function::exponential, "share", exponent * (logarithm + excess));
  const Expression part =
      steps.let("part", steps.constant("span", law.scale - law.infinite_shear) * share);
  const Expression fading = steps.reciprocal("fading", 1 + power);
  const Expression thinning = steps.constant("thinning", law.index - 1);
  return {steps.constant("infinite_shear", law.infinite_shear) + part,
          thinning * part * (1 - fading)};
}

SlopedViscosity viscosity_at(Derivation& steps, const ShearLaw& law, const Expression& log_rate,
                             bool is_bounded) {
  return law.model == ShearLaw::Model::power_law ? power_law(steps, law, log_rate, is_bounded)
                                                 : carreau_yasuda(steps, law, log_rate);
}

Expression time_of(Derivation& steps, const Expression& viscosity) {
  return steps.let("molecular_tau", GiNaC::numeric(1, 2) + 3 * viscosity);
}

/// Never below the answer, from where Newton's method does not overshoot far.
Expression first_guess(Derivation& steps, const ShearLaw& law, const Expression& log_product) {
  if (law.model == ShearLaw::Model::carreau_yasuda)
    return steps.let(
        "log_rate",
        log_product - steps.constant("log_least_tau", std::log(0.5 + 3 * law.infinite_shear)));
  const Expression over_index = steps.constant("over_index", 1 / law.index);
  const Expression viscous =
      steps.let("viscous_guess",
                over_index * (log_product - steps.constant("log_gain", std::log(3 * law.scale))));
  return at_most(steps, "log_rate", viscous,
                 log_product + steps.constant("log_two", std::log(2.0)));
}

}  // namespace

Expression molecular_time_at(Derivation& steps, const FlowPhysics& flow,
                             const Expression& shear_rate) {
  if (!flow.shear_law) return steps.constant("molecular_tau", flow.relaxation_time);
  const Expression log_rate =
      steps.call(Function::logarithm, "log_rate", shear_rate + least_rate());
  return time_of(steps, viscosity_at(steps, *flow.shear_law, log_rate, true).value);
}

Expression molecular_time_from(Derivation& steps, const FlowPhysics& flow,
                               const Expression& product) {
  const ShearLaw& law = flow.shear_law.value();
  const Expression log_product =
      steps.call(Function::logarithm, "log_product", product + least_rate());
  const Expression mixing_area = steps.constant("mixing_area", flow.mixing_area());
  Expression log_rate = first_guess(steps, law, log_product);
  for (int left = law.passes_needed(flow.mixing_area()); left > 0; --left) {
    const auto [viscosity, slope] = viscosity_at(steps, law, log_rate, false);
    const Expression eddy =
        flow.smagorinsky ? mixing_area * steps.call(Function::exponential, "rate", log_rate) : 0;
    const Expression tau = steps.let("trial_tau", GiNaC::numeric(1, 2) + 3 * (viscosity + eddy));
    const Expression log_tau = steps.call(Function::logarithm, "log_tau", tau);
    const Expression stride =
        steps.let("stride", tau * steps.reciprocal("inverse_rise", tau + 3 * (slope + eddy)));
    const Expression miss = steps.let("miss", log_rate + log_tau - log_product);
    log_rate = steps.let("log_rate", log_rate - stride * miss);
  }
  return time_of(steps, viscosity_at(steps, law, log_rate, true).value);
}

Routine derive_viscosity(const FlowPhysics& flow) {
  Derivation steps;
  const Expression rate = steps.inputs("shear_rate", 1).front();
  const Expression own =
      flow.shear_law
          ? viscosity_at(steps, *flow.shear_law,
                         steps.call(Function::logarithm, "log_rate", rate + least_rate()), true)
                .value
          : steps.constant("own_viscosity", flow.viscosity());
  steps.results("viscosity", {own + steps.constant("mixing_area", flow.mixing_area()) * rate});
  return steps.routine();
}

}  // namespace lbm::codegen
