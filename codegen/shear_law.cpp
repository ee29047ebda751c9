#include "codegen/shear_law.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace lbm::codegen {
namespace {

/// With its derivative by the rate's logarithm. The power law's bounds can wait until the rate is
/// found, since the stress rises with the rate.
std::pair<double, double> unbounded_viscosity(const ShearLaw& law, double rate) {
  if (law.model == ShearLaw::Model::power_law) {
    const double viscosity = law.scale * std::pow(rate, law.index - 1);
    return {viscosity, (law.index - 1) * viscosity};
  }
  const double power = std::pow(law.time * rate, law.sharpness);
  const double part =
      (law.scale - law.infinite_shear) * std::pow(1 + power, (law.index - 1) / law.sharpness);
  return {law.infinite_shear + part, (law.index - 1) * part * power / (1 + power)};
}

}  // namespace

double ShearLaw::at(double shear_rate) const {
  const double viscosity = unbounded_viscosity(*this, shear_rate).first;
  return model == Model::power_law ? std::clamp(viscosity, min, max) : viscosity;
}

ShearLaw ShearLaw::in_units(double viscosity_unit, double time_unit) const {
  ShearLaw law = *this;
  for (double* viscosity : {&law.scale, &law.min, &law.max, &law.infinite_shear})
    *viscosity /= viscosity_unit;
  law.time /= time_unit;
  if (model == Model::power_law) law.scale *= std::pow(time_unit, 1 - index);
  return law;
}

double ShearLaw::shear_rate_from(double product, double mixing_area, int passes) const {
  double rate = model == Model::power_law
                    ? std::min(2 * product, std::pow(product / (3 * scale), 1 / index))
                    : product / (0.5 + 3 * std::min(scale, infinite_shear));
  for (int pass = 0; pass < passes; ++pass) {
    const auto [viscosity, slope] = unbounded_viscosity(*this, rate);
    const double tau = 0.5 + 3 * (viscosity + mixing_area * rate);
    rate *= std::pow(product / (rate * tau), tau / (tau + 3 * (slope + mixing_area * rate)));
  }
  return rate;
}

int ShearLaw::passes_needed(double mixing_area) const {
  constexpr int most = 8;
  int passes = 1;
  for (int eighth = 0; eighth <= 8 * 40; ++eighth) {
    const double product = std::exp2(-eighth / 8.0);
    const auto found = [&](int count) { return at(shear_rate_from(product, mixing_area, count)); };
    while (passes < most && std::abs(found(passes) / found(2 * most) - 1) > 1e-5) ++passes;
  }
  return passes;
}

}  // namespace lbm::codegen
