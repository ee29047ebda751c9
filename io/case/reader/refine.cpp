#include <fmt/format.h>

#include <algorithm>

#include "io/case/reader/sections.hpp"

namespace lbm::io::sections {
namespace {

constexpr int most_levels = 10;

void read_refined_body(const Entry& around, const Case& setup, Refinement& refinement) {
  const Words names = body_names(with_bodies_at_rest(setup).bodies);
  if (names.empty()) around.fail("the case has no bodies; refine by a face or a shape");
  const auto found = std::ranges::find(names, around.word());
  const std::size_t index = found != names.end() ? found - names.begin() : around.choice(names);
  if (index < setup.bodies.size()) {
    refinement.body = index;
  } else {
    refinement.moving_body = index - setup.bodies.size();
  }
}

int read_refined_face(const Entry& entry, const Domain& domain) {
  const auto face = static_cast<int>(entry.choice(
      {face_names.begin(), face_names.begin() + 2 * std::ptrdiff_t{domain.dimensions}}));
  if (domain.periodic[face / 2]) entry.fail("a periodic axis has no faces; use shape: box");
  return face;
}

Refinement read_refinement(const Entry& entry, const Case& setup) {
  Words keys = shape_keys();
  keys.insert(keys.end(), {"level", "around", "face", "distance"});
  entry.allow(keys);
  const Entry level = entry.need("level", "say how often the cells are halved, such as 2");
  Refinement refinement{entry.path(), static_cast<int>(level.integer(1, most_levels))};
  const Domain finest = setup.domain.at_level(refinement.level);
  if (std::ranges::max(finest.cells) > most_cells_per_axis ||
      1.0 * finest.cells[0] * finest.cells[1] * finest.cells[2] > 0x1p58) {
    level.fail("the domain would span too many such cells to count; use a lower level");
  }
  const auto where = entry.one_of({"around", "face", "shape"});
  if (!where) entry.fail("does not say where; give around: BODY, a face or a shape");
  if (where->key() == "shape") {
    refinement.inside = read_shape(entry, setup.domain);
  } else {
    refinement.distance =
        entry.need("distance", "say how far from it the level reaches").not_negative();
    if (where->key() == "around") read_refined_body(*where, setup, refinement);
    if (where->key() == "face") refinement.face = read_refined_face(*where, setup.domain);
  }
  entry.refuse_rest(fmt::format("the place is given by {}: {}", where->key(), where->word()));
  return refinement;
}

}  // namespace

void read_refinements(const Entry& root, Case& setup) {
  const Entry domain = *root.find("domain");
  const auto list = domain.find("refine");
  if (!list) return;
  for (const Entry& entry : list->is_off() ? std::vector<Entry>{} : list->items())
    setup.refinements.push_back(read_refinement(entry, setup));
  if (setup.refinements.empty()) domain.node().remove("refine");
}

}  // namespace lbm::io::sections
