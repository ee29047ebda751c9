#include "codegen/shear_law.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace lbm::codegen {
namespace {

constexpr ShearLaw blood{.model = ShearLaw::Model::carreau_yasuda,
                         .scale = 0.056,
                         .index = 0.3568,
                         .infinite_shear = 0.00345,
                         .time = 3.313};

ShearLaw power_law(double index) {
  return {.scale = 0.01, .index = index, .min = 1e-9, .max = 1e3};
}

TEST(ShearLaw, FindsTheRateThatGaveAStress) {
  for (const ShearLaw& law :
       {power_law(0.1), power_law(0.5), power_law(3), blood.in_units(0.01, 1e-5)}) {
    for (const double area : {0.0, 0.01}) {
      for (int power = 4; power < 24; ++power) {
        const double rate = std::ldexp(1.0, -power);
        const double product = rate * (0.5 + 3 * (law.at(rate) + area * rate));
        const double found = law.shear_rate_from(product, area, law.passes_needed(area));
        EXPECT_NEAR(law.at(found) / law.at(rate), 1, 2e-5) << law.index << " at " << rate;
      }
    }
  }
}

TEST(ShearLaw, IsTheSameFluidInOtherUnits) {
  for (const ShearLaw& law : {power_law(0.5), blood})
    EXPECT_NEAR(law.in_units(7, 0.3).at(20 * 0.3) * 7 / law.at(20), 1, 1e-12);
}

}  // namespace
}  // namespace lbm::codegen
