// Constants, the fluid with its reference and initial values, and the scalars.
#include <fmt/format.h>

#include <cmath>

#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

constexpr std::size_t most_scalars = 256;

/// Quantities, datasets and columns that the outputs already have.
Words built_in_quantities() {
  return {"velocity",  "speed", "pressure",  "vorticity", "q_criterion",
          "solid",     "ux",    "uy",        "uz",        "p",
          "x",         "y",     "z",         "step",      "time",
          "flow_rate", "mass",  "max_speed", "residual",  "kinetic_energy"};
}

Reference read_reference(const Entry& root) {
  Reference reference;
  const auto section = root.find("reference");
  if (!section) return reference;
  section->allow({"velocity", "length", "area", "pressure"});
  if (const auto pressure = section->find("pressure")) reference.pressure = pressure->number();
  if (const auto velocity = section->find("velocity")) reference.velocity = velocity->positive();
  if (const auto length = section->find("length")) reference.length = length->positive();
  if (const auto area = section->find("area")) {
    if (area->node().kind != text::Node::Kind::map) reference.area = area->positive();
    section->need("velocity", "force coefficients need it beside the area");
  }
  return reference;
}

Fluid read_viscosity(const Entry& fluid, const Reference& reference) {
  const auto given = fluid.one_of({"viscosity", "reynolds"});
  if (!given) fluid.fail("the viscosity is missing; give viscosity (kinematic) or reynolds");
  if (given->key() == "viscosity" && given->node().kind == text::Node::Kind::map)
    return {.shear_law = read_shear_law(*given)};
  const double value = given->positive();
  if (given->key() == "viscosity") return {value};
  if (!reference.velocity || !reference.length) {
    given->fail("needs the scales that define it; give reference.velocity and reference.length");
  }
  const double viscosity = *reference.velocity * *reference.length / value;
  if (!std::isnormal(viscosity)) {
    given->fail(fmt::format("gives a viscosity of {}; check the reference values", viscosity));
  }
  return {viscosity};
}

Buoyancy read_buoyancy(const Entry& entry) {
  entry.allow({"gravity", "expansion", "reference"});
  return {entry.need("gravity", "give it as a vector that points down").vector(),
          entry.need("expansion", "give the relative loss of density per unit").number(),
          entry.get("reference", 0.0).number()};
}

}  // namespace

void read_constants(const Entry& root) {
  const auto section = root.find("constants");
  if (!section) return;
  const Words reserved = text::reserved_names();
  for (const Entry& entry : section->named()) {
    if (!text::is_identifier(entry.key())) {
      entry.fail("formulas cannot use this name; use letters, digits and _, with no digit first");
    }
    if (text::is_among(entry.key(), reserved)) {
      entry.fail("formulas already use this name; choose another");
    }
    const double value = entry.number();
    root.reading().constants[entry.key()] = {value};
  }
}

void read_fluid(const Entry& root, Case& setup) {
  const auto fluid = root.find("fluid");
  if (!fluid) return;
  fluid->allow({"viscosity", "reynolds", "density", "acceleration", "time_factor", "gravity"});
  setup.reference = read_reference(root);
  if (!fluid->node().find("acceleration")) {
    fluid->refuse("time_factor", "no acceleration is given for it to multiply");
  }
  setup.fluid = read_viscosity(*fluid, setup.reference);
  setup.fluid->density = fluid->get("density", 1.0).positive();
  setup.fluid->acceleration = fluid->get_vector("acceleration").vector_field();
  if (const auto factor = fluid->find("time_factor")) {
    setup.fluid->time_factor = read_time_factor(*factor);
  }
  if (const auto gravity = fluid->find("gravity")) setup.fluid->gravity = gravity->vector();

  const Entry initial = root.section("initial");
  initial.allow({"velocity", "pressure"});
  setup.initial.sets_pressure = initial.node().find("pressure") != nullptr;
  setup.initial.velocity = initial.get_vector("velocity").vector_field();
  setup.initial.pressure = initial.get("pressure", setup.reference.pressure.value_or(0)).field();
}

Words scalar_names(const Case& setup) {
  Words names;
  for (const Scalar& scalar : setup.scalars) names.push_back(scalar.name);
  return names;
}

void read_solid_scalars(const Entry& entry, const Case& setup, Body& body) {
  if (setup.scalars.empty()) entry.refuse("scalars", "the case defines no scalars");
  const auto section = entry.find("scalars");
  if (!section) return;
  section->allow(scalar_names(setup));
  for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
    const auto given = section->find(setup.scalars[index].name);
    if (!given) continue;
    for (const char* key : {"value", "flux", "transfer"}) {
      if (given->node().find(key) != nullptr)
        given->fail(fmt::format(
            "this is what the solid is made of; a {} on its surface goes under boundary.scalars",
            key));
    }
    given->allow({"diffusivity", "capacity", "source", "initial"});
    if (!body.boundary.holds_fluid_still())
      given->fail(
          "only a wall at rest, with no wall model, can conduct; remove this, or the body's "
          "boundary");
    if (body.boundary.scalars[index].kind != ScalarCondition::Kind::natural)
      given->fail(
          "the body's boundary fixes this scalar too; keep one, and heat a solid by its source");
    const auto initial = given->find("initial");
    body.scalars[index] = {
        given->need("diffusivity", "give the solid's own, in area per time").positive(),
        given->get("capacity", 1.0).positive(), given->get("source", 0.0).field(),
        initial ? initial->field() : setup.scalars[index].initial};
  }
}

void read_scalars(const Entry& root, Case& setup) {
  const auto section = root.find("scalars");
  for (const Entry& entry : section ? section->named() : std::vector<Entry>{}) {
    if (setup.scalars.size() == most_scalars) {
      entry.fail(fmt::format("over the limit of {} scalars; use fewer", most_scalars));
    }
    if (text::is_among(entry.key(), built_in_quantities())) {
      entry.fail("the outputs already have a quantity of this name; choose another");
    }
    entry.allow({"diffusivity", "initial", "source", "buoyancy"});
    Scalar scalar{entry.key(), entry.need("diffusivity", "give it in area per time").positive(),
                  entry.get("initial", 0.0).field(), entry.get("source", 0.0).field()};
    if (!setup.fluid) entry.refuse("buoyancy", without_fluid);
    if (const auto buoyancy = entry.find("buoyancy")) scalar.buoyancy = read_buoyancy(*buoyancy);
    setup.scalars.push_back(std::move(scalar));
  }
  if (setup.fluid) return;
  if (setup.scalars.empty()) {
    root.need("fluid", "add fluid: {viscosity: ...}, or scalars for pure diffusion");
  }
  root.refuse("reference", without_fluid);
  root.refuse("initial", std::string(without_fluid) + " (each scalar has its own initial)");
}

}  // namespace lbm::io::sections
