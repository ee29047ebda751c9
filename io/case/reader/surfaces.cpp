// output.surfaces, and the friction's part of the forces.
#include <algorithm>

#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

Words usual_surface_quantities(const Case& setup, bool is_averaged) {
  Words names;
  if (setup.fluid) names = {"pressure", "wall_shear", "y_plus"};
  if (setup.fluid && setup.reference.velocity) names.emplace_back("cp");
  if (setup.fluid && is_averaged) names.emplace_back("osi");
  for (const Scalar& scalar : setup.scalars) names.push_back(scalar.name + "_flux");
  return names;
}

SurfaceOutput read_surface_output(const Entry& entry, std::size_t body, const Case& setup) {
  if (setup.bodies[body].boundary.is_open())
    entry.fail(
        "this body is an opening, and only a wall has these values; see its table in fluxes/");
  SurfaceOutput surface{body, read_schedule(entry, {"quantities", "average"})};
  if (const auto average = entry.find("average")) {
    surface.is_averaged = average->flag();
    if (surface.is_averaged && !setup.output.averages)
      average->fail("does not say from when; add output.averages: {start_time: ...}");
  }
  const Entry list = entry.get("quantities", usual_surface_quantities(setup, surface.is_averaged));
  for (const Entry& item : list.items()) {
    const std::string name = read_surface_quantity(item, setup, surface.is_averaged, "average");
    if (text::is_among(name, surface.quantities)) item.fail(name + " is listed twice; keep one");
    surface.quantities.push_back(name);
  }
  if (surface.quantities.empty()) list.fail("is empty; list some, or leave the key out");
  return surface;
}

}  // namespace

std::string read_surface_quantity(const Entry& entry, const Case& setup, bool is_averaged,
                                  const std::string& key_for_means) {
  Words known = usual_surface_quantities(setup, true);
  if (setup.fluid && !setup.reference.velocity) known.emplace_back("cp");
  std::string name = known[entry.choice(known)];
  if (name == "osi" && !is_averaged)
    entry.fail("osi is taken over a stretch of time; add " + key_for_means + ": true");
  if (name == "cp" && !setup.reference.velocity)
    entry.fail("cp needs a speed to divide by; give reference.velocity");
  return name;
}

void read_surface_outputs(const Entry& root, Case& setup) {
  const Entry section = root.section("output");
  Output& output = setup.output;
  if (const auto surfaces = section.find("surfaces"); surfaces && !surfaces->is_off()) {
    for (const Body& body : setup.moving_bodies) {
      if (const auto entry = surfaces->find(body.name))
        entry->fail(
            "a body with a motion has no surface values; remove this, and see its table in "
            "forces/");
    }
    if (setup.bodies.empty()) surfaces->fail("the case has no bodies; remove this key");
    const Words names = body_names(setup.bodies);
    for (const std::string face : face_names) {
      if (const auto entry = surfaces->find(face))
        entry->fail("only bodies have surface values and forces; make this wall a box");
    }
    surfaces->allow(names);
    for (std::size_t body = 0; body < names.size(); ++body) {
      if (const auto entry = surfaces->find(names[body]); entry && !entry->is_off())
        output.surfaces.push_back(read_surface_output(*entry, body, setup));
    }
    if (surfaces->node().children.empty())
      surfaces->fail("names no body; write it like {" + names.front() + ": true}");
  }
  if (!output.forces) return;
  const auto friction = section.section("forces").find("friction");
  if (friction && friction->flag() && setup.bodies.empty())
    friction->fail("a moving body's force cannot be split; remove this key");
  output.splits_forces =
      friction ? friction->flag() : !output.surfaces.empty() || setup.has_wall_model();
}

}  // namespace lbm::io::sections
