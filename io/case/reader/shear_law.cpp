#include <fmt/format.h>

#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

double read_index(const Entry& entry, const std::string& key, double most) {
  const Entry index = entry.need(key, "give the exponent, which is below 1 for a fluid that thins");
  const double value = index.number();
  if (value < 0.05 || value > most)
    index.fail(fmt::format("{} is out of range; give an exponent from 0.05 to {}", value, most));
  return value;
}

void read_power_law(const Entry& entry, codegen::ShearLaw& law) {
  law.scale = entry.need("consistency", "give it divided by the density").positive();
  law.index = read_index(entry, "index", 3);
  const std::string remedy = "the law has no bounds of its own, so give a kinematic viscosity ";
  law.min = entry.need("min", remedy + "a little below those in the flow").positive();
  const Entry max = entry.need("max", remedy + "some tens of times that at the walls");
  law.max = max.positive();
  if (law.max < law.min) max.fail(fmt::format("is below min, {}; swap them", law.min));
}

void read_carreau_yasuda(const Entry& entry, codegen::ShearLaw& law) {
  law.scale = entry.need("zero_shear", "give the kinematic viscosity at rest").positive();
  const Entry infinite = entry.need("infinite_shear", "give the kinematic viscosity at high shear");
  law.infinite_shear = infinite.not_negative();
  if (law.infinite_shear > law.scale)
    infinite.fail("is above zero_shear; swap them, and for a fluid that thickens give n above 1");
  law.time =
      entry.need("time", "give one over the shear rate at which it begins to thin").positive();
  const Entry sharpness = entry.get("a", 2.0);
  law.sharpness = sharpness.positive();
  if (law.sharpness > 10) sharpness.fail("is too sharp a bend; give 10 at most");
  law.index = read_index(entry, "n", 2);
}

}  // namespace

codegen::ShearLaw read_shear_law(const Entry& entry) {
  entry.allow({"model", "consistency", "index", "min", "max", "zero_shear", "infinite_shear",
               "time", "a", "n"});
  const Words models{"power_law", "carreau_yasuda"};
  const std::size_t model =
      entry.need("model", "give " + text::alternatives(models)).choice(models);
  codegen::ShearLaw law{static_cast<codegen::ShearLaw::Model>(model)};
  (model == 0 ? read_power_law : read_carreau_yasuda)(entry, law);
  entry.refuse_rest("the model is " + models[model]);
  return law;
}

}  // namespace lbm::io::sections
