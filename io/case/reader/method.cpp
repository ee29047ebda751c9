#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

/// Between levels the cumulant is the most stable, and the wall model is calibrated for it. But the
/// case may ask for what it lacks.
const char* usual_collision(const Entry& section, const Case& setup) {
  if (setup.refinements.empty() && !setup.has_wall_model()) return "trt";
  const text::Node* lattice = section.node().find("lattice");
  const text::Node* magic = section.node().find("magic");
  const bool is_lesser = lattice != nullptr && text::lower_case(lattice->text).starts_with("d3q1");
  return is_lesser || (magic != nullptr && text::lower_case(magic->text) != "auto") ? "trt"
                                                                                    : "cumulant";
}

void read_flow_model(const Entry& section, Case& setup) {
  Method& method = setup.method;
  const int dimensions = setup.domain.dimensions;
  const Words collisions = codegen::collision_names();
  method.collision =
      collisions[section.get("collision", usual_collision(section, setup)).choice(collisions)];

  Words lattices = codegen::flow_lattice_names();
  const std::string family = fmt::format("d{}", dimensions);
  std::erase_if(lattices, [&](const std::string& name) {
    return !text::lower_case(name).starts_with(family);
  });
  const char* usual = codegen::lattice_objection(method.collision, "D3Q19") ? "D3Q27" : "D3Q19";
  const Entry lattice = section.get("lattice", dimensions == 2 ? "D2Q9" : usual);
  if (text::lower_case(lattice.word()).starts_with(dimensions == 2 ? "d3" : "d2")) {
    lattice.fail(fmt::format("{} does not fit, since domain.size has {} lengths; use {}",
                             text::excerpt(lattice.word()), dimensions,
                             text::alternatives(lattices)));
  }
  method.lattice = lattices[lattice.choice(lattices)];
  if (const auto objection = codegen::lattice_objection(method.collision, method.lattice)) {
    lattice.fail(*objection);
  }

  Words storages(codegen::storage_names.begin(), codegen::storage_names.end());
  storages.emplace_back("auto");
  const Entry storage = section.get("storage", "auto");
  if (const std::size_t index = storage.choice(storages); storages[index] != "auto") {
    method.storage = static_cast<codegen::Storage>(index);
    if (const auto objection = codegen::storage_objection(method.collision, *method.storage)) {
      storage.fail(method.collision + ": " + *objection);
    }
  }
}

std::optional<codegen::LayoutKind> read_layout(const Entry& section) {
  Words layouts(codegen::layout_names.begin(), codegen::layout_names.end());
  layouts.emplace_back("auto");
  // The default stays out of case.yaml, by which a restart knows a released run for its own.
  const auto entry = section.find("layout");
  if (!entry) return std::nullopt;
  const std::size_t index = entry->choice(layouts);
  if (layouts[index] == "auto") return std::nullopt;
  return static_cast<codegen::LayoutKind>(index);
}

std::optional<Turbulence> read_turbulence(const Entry& section, const Case& setup) {
  const auto entry = setup.has_wall_model() ? section.get("turbulence", "smagorinsky")
                                            : section.find("turbulence");
  if (!entry) return std::nullopt;
  const bool off = entry->is_off();
  if (!off) {
    entry->expand_word("model");
    entry->allow({"model", "constant", "prandtl"});
  }
  if (off || entry->get("model", "smagorinsky").choice({"none", "smagorinsky"}) == 0) {
    entry->refuse_rest("the model is none");
    if (!setup.has_wall_model()) section.node().remove("turbulence");
    return std::nullopt;
  }
  const Turbulence usual;
  const Turbulence turbulence{entry->get("constant", usual.constant).positive(),
                              entry->get("prandtl", usual.prandtl).positive()};
  if (setup.scalars.empty() && turbulence.prandtl != usual.prandtl) {
    entry->refuse("prandtl", "the case has no scalars");
  }
  return turbulence;
}

double read_relaxation_time(const Entry& entry) {
  const double value = entry.number();
  if (value <= 0.5) {
    entry.fail(fmt::format("{} leaves no diffusion; give more than 0.5, such as 0.8", value));
  }
  return value;
}

void read_magic(const Entry& section, Method& method) {
  const auto magic = section.find("magic");
  if (!magic || magic->is_auto()) return;
  if (!codegen::has_two_rates(method.collision)) {
    magic->fail("only trt has this parameter; remove it, or set method.collision: trt");
  }
  method.magic = magic->positive();
}

void read_time_step(const Entry& section, Case& setup) {
  Method& method = setup.method;
  double speed = std::max(setup.reference.velocity.value_or(0), setup.initial.fastest);
  bool awaits_speed = false;
  for (const Boundary* boundary : boundaries_of(setup)) {
    speed = std::max(speed, boundary->fastest);
    awaits_speed = awaits_speed || (boundary->flow_rate && boundary->flow_rate->rate != 0);
  }
  for (const Body& body : setup.moving_bodies) speed = std::max(speed, body.motion->fastest);
  for (const Opening& opening : setup.openings) {
    awaits_speed =
        awaits_speed || !std::ranges::all_of(opening.boundary.velocity, &Formula::is_constant);
  }
  method.sets_max_velocity = section.node().find("max_velocity") != nullptr;
  if (method.sets_max_velocity || speed > 0) {
    method.max_velocity = section.get("max_velocity", speed).positive();
  }

  const auto given = section.one_of({"lattice_velocity", "relaxation_time"});
  if (given && given->key() == "relaxation_time") {
    method.relaxation_time = read_relaxation_time(*given);
    return;
  }
  // Some speeds are known only once the solver has measured their inlets.
  if (!awaits_speed) {
    section.need("max_velocity",
                 "the case prescribes no speed to set the time step by, so give the largest speed "
                 "that you expect, or method.relaxation_time");
  }
  const Entry velocity = section.get("lattice_velocity", method.lattice_velocity);
  method.lattice_velocity = velocity.positive();
  if (method.lattice_velocity >= 1 / std::sqrt(3.0)) {
    velocity.fail(
        fmt::format("{} cells per step is not below the speed of sound, 0.577; use 0.1 "
                    "or less",
                    method.lattice_velocity));
  }
}

}  // namespace

void read_method(const Entry& root, Case& setup) {
  const Entry section = root.section("method");
  section.allow({"lattice", "collision", "magic", "precision", "storage", "layout",
                 "lattice_velocity", "relaxation_time", "max_velocity", "turbulence"});
  Method& method = setup.method;
  method.sets_time_step =
      section.node().find("lattice_velocity") || section.node().find("relaxation_time");
  method.precision = static_cast<codegen::Precision>(
      section.get("precision", setup.has_slow_solids() ? "double" : "single")
          .choice({codegen::precision_names.begin(), codegen::precision_names.end()}));
  method.layout = read_layout(section);
  if (!setup.fluid) {
    method.lattice = codegen::scalar_lattice(setup.domain.dimensions).name;
    method.storage = codegen::Storage::populations;
    method.relaxation_time = read_relaxation_time(section.get("relaxation_time", 1.0));
    section.refuse_rest(without_fluid);
    return;
  }
  read_flow_model(section, setup);
  read_magic(section, method);
  method.turbulence = read_turbulence(section, setup);
  read_time_step(section, setup);
}

}  // namespace lbm::io::sections
