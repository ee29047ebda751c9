#include "io/case/case.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::io {
namespace {

template <typename Pointer, typename AnyCase>
std::vector<Pointer> listed_boundaries(AnyCase& setup) {
  std::vector<Pointer> boundaries;
  for (auto& face : setup.faces) {
    for (auto& patch : face) boundaries.push_back(&patch.boundary);
  }
  for (auto& opening : setup.openings) boundaries.push_back(&opening.boundary);
  for (auto& body : setup.bodies) boundaries.push_back(&body.boundary);
  return boundaries;
}

}  // namespace

Domain Domain::at_level(int other) const {
  Domain grid = *this;
  grid.cells = comm::Box{{}, cells}.scaled(dimensions, other - level).high;
  grid.spacing = std::ldexp(spacing, level - other);
  grid.level = other;
  if (other > 0) grid.decomposition.reset();
  return grid;
}

bool Case::has_wall_model() const {
  return std::ranges::any_of(boundaries_of(*this), &Boundary::has_wall_model);
}

bool Case::has_windkessel() const {
  return std::ranges::any_of(boundaries_of(*this), [](const Boundary* boundary) {
    return boundary->windkessel.has_value();
  });
}

bool Case::has_conduction() const { return std::ranges::any_of(bodies, &Body::conducts); }

bool Case::has_free_body() const {
  return std::ranges::any_of(moving_bodies,
                             [](const Body& body) { return body.motion->is_free(); });
}

// With no fluid, the step is short against the time that heat takes to cross a body.
bool Case::has_slow_solids() const {
  return std::ranges::any_of(bodies, [&](const Body& body) {
    return std::ranges::any_of(
        body.scalars, [&](const auto& each) { return !fluid || each.second.capacity > 1; });
  });
}

int Case::finest_level() const {
  return refinements.empty() ? 0 : std::ranges::max(refinements, {}, &Refinement::level).level;
}

std::string Case::place_of(const std::string& key) const {
  for (std::string path = key; !path.empty();) {
    if (const auto found = places.find(path); found != places.end()) {
      return found->second + ": " + key;
    }
    const std::size_t dot = path.rfind('.');
    path.resize(dot == std::string::npos ? 0 : dot);
  }
  return file.string() + ": " + key;
}

bool has_opening(const Face& face) {
  return std::ranges::any_of(face, &Boundary::is_open, &Patch::boundary);
}

Case with_bodies_at_rest(Case setup) {
  setup.bodies.insert(setup.bodies.end(), setup.moving_bodies.begin(), setup.moving_bodies.end());
  setup.moving_bodies.clear();
  return setup;
}

std::vector<const Boundary*> boundaries_of(const Case& setup) {
  return listed_boundaries<const Boundary*>(setup);
}

std::vector<Boundary*> boundaries_of(Case& setup) { return listed_boundaries<Boundary*>(setup); }

std::vector<std::string> boundary_paths(const Case& setup) {
  std::vector<std::string> paths;
  for (int face = 0; face < 6; ++face) {
    const std::string path = std::string("boundaries.") + face_names[face];
    for (std::size_t patch = 0; patch < setup.faces[face].size(); ++patch) {
      const std::string listed = path + "." + std::to_string(patch);
      paths.push_back(setup.places.contains(listed) ? listed : path);
    }
  }
  for (const Opening& opening : setup.openings) paths.push_back("openings." + opening.name);
  for (const Body& body : setup.bodies) paths.push_back("bodies." + body.name + ".boundary");
  return paths;
}

}  // namespace lbm::io
