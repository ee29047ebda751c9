#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

std::size_t read_duct(const Entry& opening, const Case& setup) {
  const Entry entry = opening.need("body", "name the body that the fluid is inside");
  if (setup.bodies.empty()) entry.fail("the case has no bodies; add one with invert: true");
  const std::size_t index = entry.choice(body_names(setup.bodies));
  const Body& body = setup.bodies[index];
  if (!body.invert) entry.fail("the fluid is not inside this body; give it invert: true");
  if (std::holds_alternative<VoxelFile>(body.shape)) {
    entry.fail(
        "an image has no ends to find; let its ducts reach the domain's faces and use patches "
        "there, or give its surface as a mesh");
  }
  return index;
}

Opening read_opening(const Entry& entry, const Case& setup) {
  Words keys = boundary_keys();
  keys.insert(keys.end(), {"body", "near", "part"});
  entry.allow(keys);
  Opening opening{.name = entry.key(), .body = read_duct(entry, setup)};
  const auto which = entry.one_of({"near", "part"});
  if (!which) {
    entry.fail("does not say which end it is; give a point near it as near, or a part's name");
  }
  if (which->key() == "near") {
    opening.near = which->vector();
  } else if (std::holds_alternative<MeshFile>(setup.bodies[opening.body].shape)) {
    opening.part = which->word();
  } else {
    which->fail("only a mesh's file has named parts; use near");
  }
  entry.need("type", "give velocity, pressure, windkessel or wall");
  opening.boundary = read_boundary(entry, setup, std::nullopt);
  return opening;
}

}  // namespace

void read_openings(const Entry& root, Case& setup) {
  constexpr std::size_t most_openings = 2000;
  const auto section = root.find("openings");
  for (const Entry& entry : section ? section->named() : std::vector<Entry>{}) {
    if (setup.openings.size() == most_openings)
      entry.fail("over the limit of " + std::to_string(most_openings) + " openings; use fewer");
    claim_flux_name(entry, entry.key(), "opening");
    setup.openings.push_back(read_opening(entry, setup));
  }
}

}  // namespace lbm::io::sections
