#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/case/evaluator.hpp"
#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

ScalarCondition read_scalar_condition(const Entry& entry, bool open) {
  using Kind = ScalarCondition::Kind;
  if (!entry.is_scalar()) entry.allow({"value", "flux", "transfer", "ambient"});
  const auto given = entry.one_of({"value", "flux", "transfer"});
  if (!given)
    entry.fail(
        "does not say what is fixed; write {value: ...}, {flux: ...} or {transfer: ..., ambient: "
        "...}");
  ScalarCondition condition{given->key() == "value" ? Kind::value : Kind::flux, given->field()};
  if (open && condition.kind != Kind::value &&
      (given->key() == "transfer" || !condition.amount.is_zero())) {
    given->fail(
        "the flow carries the scalar through an opening, so its flux cannot be set; give a "
        "value, or use a wall");
  }
  if (given->key() != "transfer") {
    entry.refuse("ambient", "it belongs to a transfer coefficient");
    return condition;
  }
  if (condition.amount.is_constant()) given->not_negative();
  return {Kind::transfer, entry.need("ambient", "give the value beyond the wall").field(),
          condition.amount};
}

std::vector<ScalarCondition> read_scalar_conditions(const Entry& boundary, const Case& setup,
                                                    bool open) {
  std::vector<ScalarCondition> conditions(setup.scalars.size());
  if (setup.scalars.empty()) boundary.refuse("scalars", "the case defines no scalars");
  const auto section = boundary.find("scalars");
  if (!section) return conditions;
  const Words names = scalar_names(setup);
  section->allow(names);
  for (std::size_t i = 0; i < names.size(); ++i) {
    const auto entry = section->find(names[i]);
    if (entry) conditions[i] = read_scalar_condition(*entry, open);
  }
  return conditions;
}

Boundary::Type read_boundary_type(const Entry& entry, const Case& setup, bool on_face) {
  if (setup.fluid && (entry.node().find("velocity") || entry.node().find("flow_rate") ||
                      entry.node().find("pressure"))) {
    entry.need("type", "say whether this is a wall, a velocity inlet or a pressure opening");
  }
  const Entry given = entry.get("type", "wall");
  if (text::lower_case(given.word()) == "periodic") {
    given.fail("an axis is periodic, not a face; list it under domain.periodic");
  }
  const Words types{"wall", "slip", "velocity", "pressure", "outflow", "windkessel"};
  const std::size_t choice = given.choice(types);
  const auto type = types[choice] == "windkessel" ? Boundary::Type::pressure
                                                  : static_cast<Boundary::Type>(choice);
  if (!setup.fluid && type != Boundary::Type::wall) {
    given.fail(fmt::format("{} has no meaning, since {}; use wall", given.word(), without_fluid));
  }
  if (!on_face && (type == Boundary::Type::slip || type == Boundary::Type::outflow)) {
    given.fail(given.word() +
               " is for the domain's faces; on a body use wall, velocity, pressure or windkessel");
  }
  return type;
}

void read_inflow(const Entry& entry, Boundary& boundary) {
  const auto given = entry.one_of({"velocity", "flow_rate"});
  if (!given || given->key() == "velocity") {
    boundary.velocity =
        entry.need("velocity", "give the inflow as a vector, or give flow_rate").vector_field();
    entry.refuse("profile", "it shapes a flow_rate, and this inlet has a velocity");
    return;
  }
  boundary.flow_rate = {given->number(),
                        static_cast<FlowRate::Profile>(
                            entry.get("profile", "uniform").choice({"uniform", "developed"}))};
}

void read_windkessel(const Entry& entry, Boundary& boundary) {
  entry.refuse("time_factor", "the pressure beyond a Windkessel is steady");
  const std::string resistance = "give a pressure over a flow rate, or 0";
  const Windkessel windkessel{
      entry.need("proximal_resistance", resistance).not_negative(),
      entry.need("compliance", "give a volume over a pressure, or 0").not_negative(),
      entry.need("distal_resistance", resistance).not_negative()};
  if (windkessel.proximal_resistance + windkessel.distal_resistance == 0)
    entry.fail("has no resistance; give one, or use type: pressure");
  boundary.windkessel = windkessel;
  boundary.pressure = entry.get("pressure", 0.0).number();
}

void read_wall_model(const Entry& entry, const Fluid& fluid, Boundary& boundary) {
  if (const auto model = entry.find("wall_model")) boundary.has_wall_model = model->flag();
  if (boundary.has_wall_model && fluid.shear_law)
    entry.find("wall_model")
        ->fail("the law of the wall is a Newtonian fluid's; remove it, or give one viscosity");
  if (boundary.has_wall_model &&
      std::ranges::count(boundary.scalars, ScalarCondition::Kind::transfer,
                         &ScalarCondition::kind) > 0)
    entry.find("wall_model")
        ->fail(
            "its scalars take a value or a flux, and no transfer coefficient; give one of those");
  const auto roughness = entry.find("roughness");
  if (roughness) boundary.roughness = roughness->not_negative();
  if (boundary.roughness > 0 && !boundary.has_wall_model)
    roughness->fail("only a wall model feels it; add wall_model: true, or remove this key");
}

double read_sponge(const Entry& sponge, const Domain& domain, int axis) {
  const double thickness = sponge.not_negative();
  if (thickness > 0 &&
      (thickness < domain.spacing * (1 - 1e-9) || thickness > domain.size[axis] * (1 + 1e-9))) {
    sponge.fail(
        fmt::format("{} does not fit; give a length between one cell ({}) and the domain ({})",
                    thickness, domain.spacing, domain.size[axis]));
  }
  return thickness;
}

/// A patch that no cell of the face has is a slip of the pen. Huge faces are not searched.
void check_patches_are_met(const std::vector<Entry>& entries, const Face& patches,
                           const Domain& domain, int face) {
  const int axis = face / 2;
  comm::Box layer{{}, domain.cells};
  layer.high[axis] = 1;
  if (layer.volume() > 1 << 22) return;
  std::vector<bool> met(patches.size());
  met.back() = true;
  std::size_t unmet = patches.size() - 1;
  for (std::int64_t i = 0; i < layer.volume() && unmet > 0; ++i) {
    Vector3 point = domain.centre_of(layer.cell_at(i));
    point[axis] = domain.origin[axis] + (face % 2 == 1 ? domain.size[axis] : 0);
    const std::size_t patch = patch_index_at(patches, point);
    unmet -= met[patch] ? 0 : 1;
    met[patch] = true;
  }
  if (unmet == 0) return;
  entries[std::find(met.begin(), met.end(), false) - met.begin()].find("where")->fail(
      "holds at no cell of the face that an earlier patch leaves; check the formula and its units");
}

Face read_face(const Entry& entry, const Case& setup, int face) {
  Words keys = boundary_keys();
  keys.insert(keys.end(), {"name", "where"});
  const std::vector<Entry> entries = entry.items();
  Face patches;
  bool covered = false;
  for (const Entry& item : entries) {
    if (covered) item.fail("is never reached; give the patch before it a where, or move this up");
    item.expand_word("type");
    item.allow(keys);
    Patch patch;
    if (const auto name = item.find("name")) {
      patch.name = name->checked_name(name->word());
      claim_flux_name(*name, patch.name, "patch");
    }
    const auto where = item.find("where");
    if (where) patch.where = where->field();
    covered = !where;
    patch.boundary = read_boundary(item, setup, face);
    patches.push_back(std::move(patch));
  }
  if (!covered) {
    patches.emplace_back().boundary.scalars.resize(setup.scalars.size());
  }
  check_patches_are_met(entries, patches, setup.domain, face);
  return patches;
}

}  // namespace

Words boundary_keys() {
  return {"type",        "velocity",         "flow_rate",
          "profile",     "pressure",         "total",
          "time_factor", "sponge",           "scalars",
          "wall_model",  "roughness",        "proximal_resistance",
          "compliance",  "distal_resistance"};
}

Boundary read_boundary(const Entry& entry, const Case& setup, std::optional<int> face) {
  Boundary boundary{.type = read_boundary_type(entry, setup, face.has_value())};
  boundary.scalars = read_scalar_conditions(entry, setup, boundary.is_open());
  if (!setup.fluid) {
    entry.refuse_rest(without_fluid);
    return boundary;
  }
  if (!entry.node().find("velocity") && !entry.node().find("pressure") &&
      boundary.type != Boundary::Type::velocity) {
    entry.refuse("time_factor", "no velocity or pressure is given for it to multiply");
  }
  boundary.sets_pressure = entry.node().find("pressure") != nullptr;
  if (boundary.type == Boundary::Type::wall) {
    boundary.velocity = entry.get_vector("velocity").vector_field();
    read_wall_model(entry, *setup.fluid, boundary);
  } else if (boundary.type == Boundary::Type::velocity) {
    read_inflow(entry, boundary);
  } else if (entry.find("type")->word() == "windkessel") {
    read_windkessel(entry, boundary);
  } else if (boundary.type == Boundary::Type::pressure) {
    boundary.pressure = entry.get("pressure", setup.reference.pressure.value_or(0)).field();
    if (const auto total = entry.find("total")) boundary.is_total = total->flag();
  } else if (boundary.type == Boundary::Type::outflow) {
    entry.refuse("time_factor", "an outflow holds only a steady mean; use type: pressure");
    const auto pressure = entry.find("pressure");
    boundary.pressure = pressure ? pressure->number() : setup.reference.pressure.value_or(0);
  }
  if (const auto factor = entry.find("time_factor"))
    boundary.time_factor = read_time_factor(*factor);

  if (!face || !boundary.is_open()) entry.refuse("sponge", "only an open face has a sponge");
  if (const auto sponge = entry.find("sponge")) {
    boundary.sponge = read_sponge(*sponge, setup.domain, *face / 2);
  }
  entry.refuse_rest("the type is " + entry.find("type")->word());
  return boundary;
}

void claim_flux_name(const Entry& entry, const std::string& name, const std::string& kind) {
  const std::string& owner = entry.reading().flux_names.emplace(name, kind).first->second;
  if (owner == kind) return;
  entry.fail(fmt::format(
      "{} {} is already named {}, and both would write one file in fluxes/; choose another name",
      owner == "opening" ? "an" : "a", owner, text::in_quotes(name)));
}

std::size_t patch_index_at(const Face& face, const Vector3& point) {
  std::size_t index = 0;
  while (index + 1 < face.size() && face[index].where.unchecked(point) == 0) ++index;
  return index;
}

void read_faces(const Entry& root, Case& setup) {
  const Entry section = root.section("boundaries");
  section.allow({face_names.begin(), face_names.end()});
  for (const char* name : face_names) root.reading().flux_names[name] = "face";
  for (int face = 0; face < 6; ++face) {
    if (face / 2 >= setup.domain.dimensions) {
      section.refuse(face_names[face], "the case is 2D");
    } else if (setup.domain.periodic[face / 2]) {
      section.refuse(face_names[face], fmt::format("domain.periodic lists {}", "xyz"[face / 2]));
    } else {
      setup.faces[face] = read_face(section.section(face_names[face]), setup, face);
    }
  }
}

}  // namespace lbm::io::sections
