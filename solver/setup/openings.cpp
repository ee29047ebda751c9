#include "solver/setup/openings.hpp"

#include <fmt/format.h>

#include <map>

#include "comm/failure.hpp"
#include "solver/geometry/duct_ends.hpp"
#include "solver/geometry/mesh/mesh_ends.hpp"

namespace lbm::solver {
namespace {

std::string key_of_opening(const io::Opening& opening) {
  return "openings." + opening.name + (opening.near ? ".near" : ".part");
}

io::DuctEnd nearest_end(io::Case& setup, const io::Opening& opening,
                        const std::vector<io::DuctEnd>& ends) {
  const std::string place = setup.place_of(key_of_opening(opening));
  if (ends.empty()) {
    throw InputError(place +
                     ": the body has no open end, and no flat cap with a sharp edge, that is a "
                     "cell wide. Check its scale, cut its ends flat, or name a part of its file");
  }
  const int dimensions = setup.domain.dimensions;
  const io::Vector3 point = opening.near.value();
  // The centres settle a tie, as at an edge between two caps.
  const io::DuctEnd& end = *std::ranges::min_element(ends, {}, [&](const io::DuctEnd& each) {
    return distance_to(each, point) + 1e-3 * distance_between(each.centre, point);
  });
  if (distance_to(end, point) > 2 * diameter_of(end, dimensions)) {
    setup.warnings.push_back(fmt::format(
        "{}: the nearest end is {:.3g} away, with {}. If that is not the one, take a centre from "
        "--dry-run; the point is in the domain, after the body's scale, rotate and translate.",
        place, distance_to(end, point), end_in_words(end, dimensions)));
  }
  return end;
}

std::vector<io::DuctEnd> holes_of(io::MeshFile mesh) {
  mesh.lids.clear();
  std::vector<io::DuctEnd> holes = holes_and_caps(mesh, std::nullopt);
  std::erase_if(holes, [](const io::DuctEnd& end) { return end.lid.empty(); });
  return holes;
}

// Its lid would close the other hole too, and so the inner wall would be lost.
void refuse_hole_in_hole(const io::Case& setup, const io::Opening& opening,
                         const std::vector<io::DuctEnd>& holes) {
  const io::DuctEnd& end = *opening.end;
  const auto holds = [&](const io::DuctEnd& outer, const io::DuctEnd& inner) {
    return inner.area < 0.999 * outer.area &&
           std::ranges::all_of(inner.outline, [&](const io::DuctEnd::Segment& edge) {
             return distance_to(outer, edge[0]) < setup.domain.spacing / 2;
           });
  };
  for (const io::DuctEnd& hole : holes) {
    if (!holds(end, hole) && !holds(hole, end)) continue;
    throw InputError(setup.place_of(key_of_opening(opening)) +
                     ": that end is a hole with another hole in it, as between two open tubes. "
                     "Close the ring with a cap, or make the inner tube a closed body of its own");
  }
}

void doubt_periodic_profile(io::Case& setup, const io::Opening& opening) {
  const io::Domain& domain = setup.domain;
  const io::Cuboid bounds = bounds_of(*opening.end);
  const auto& flow_rate = opening.boundary.flow_rate;
  if (!flow_rate || flow_rate->profile != io::FlowRate::Profile::developed) return;
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    const double period = static_cast<double>(domain.cells[axis]) * domain.spacing;
    if (!domain.periodic[axis] || bounds.max[axis] - bounds.min[axis] < period - domain.spacing / 2)
      continue;
    setup.warnings.push_back(fmt::format(
        "{}: the end spans the periodic axis {}, but its developed profile has walls all round. "
        "Give the velocity as a formula, or let the duct reach a face and use a patch.",
        setup.place_of("openings." + opening.name + ".profile"), "xyz"[axis]));
  }
}

void refuse_shared_end(const io::Case& setup, const io::Opening& opening) {
  for (const io::Opening* other = setup.openings.data(); other != &opening; ++other) {
    const double apart = distance_between(other->end->centre, opening.end->centre);
    if (other->body != opening.body || apart > 1e-3 * setup.domain.spacing ||
        inner(other->end->normal, opening.end->normal) < 0.9)
      continue;
    throw InputError(fmt::format(
        "{}: the end found there is that of {} too, with {}. Points are in the domain, "
        "after the body's scale. --dry-run with one of the two left out lists the ends; "
        "if one is missing, name a part of the body's file",
        setup.place_of(key_of_opening(opening)), other->name,
        end_in_words(*opening.end, setup.domain.dimensions)));
  }
}

/// From a grid of points on each facet.
void measure_formulas(const io::DuctEnd& end, int dimensions, io::Boundary& boundary) {
  const int parts = std::clamp(static_cast<int>(400 / std::sqrt(end.facets.size())), 1, 64);
  double fastest = 0;
  boundary.pressures = {INFINITY, -INFINITY};
  for (const auto& [a, b, c] : end.facets) {
    for (int i = 0; i <= parts; ++i) {
      for (int j = 0; i + j <= parts; ++j) {
        io::Vector3 point = stepped(stepped(a, 1.0 * i / parts, stepped(b, -1, a)), 1.0 * j / parts,
                                    stepped(c, -1, a));
        if (dimensions == 2) point[2] = 0;
        const io::VectorFormula& velocity = boundary.velocity;
        fastest = std::fmax(fastest,
                            std::hypot(velocity[0].unchecked(point), velocity[1].unchecked(point),
                                       velocity[2].unchecked(point)));
        const double pressure = boundary.pressure.unchecked(point);
        boundary.pressures = {std::fmin(boundary.pressures.lowest, pressure),
                              std::fmax(boundary.pressures.highest, pressure)};
      }
    }
  }
  boundary.fastest = fastest;
}

}  // namespace

void settle_openings(io::Case& setup) {
  std::map<std::size_t, std::vector<io::DuctEnd>> ends;
  std::map<std::size_t, std::vector<io::DuctEnd>> holes;
  // Those of parts come last, so that the duct is closed by then.
  for (const bool is_part : {false, true}) {
    for (io::Opening& opening : setup.openings) {
      if (opening.end || opening.near.has_value() == is_part) continue;
      if (!is_part && !ends.contains(opening.body))
        ends[opening.body] = find_ends(setup, opening.body);
      opening.end = std::make_shared<io::DuctEnd>(
          is_part ? find_part(setup, opening) : nearest_end(setup, opening, ends[opening.body]));
      if (auto* mesh = std::get_if<io::MeshFile>(&setup.bodies[opening.body].shape)) {
        if (setup.domain.dimensions == 3 && !opening.end->lid.empty()) {
          if (!holes.contains(opening.body)) holes[opening.body] = holes_of(*mesh);
          refuse_hole_in_hole(setup, opening, holes[opening.body]);
        }
        mesh->lids.insert(mesh->lids.end(), opening.end->lid.begin(), opening.end->lid.end());
      }
      doubt_periodic_profile(setup, opening);
      measure_formulas(*opening.end, setup.domain.dimensions, opening.boundary);
    }
  }
  for (const io::Opening& opening : setup.openings) refuse_shared_end(setup, opening);
}

std::optional<double> duct_diameter(const io::Case& setup) {
  std::optional<double> widest;
  for (const io::Opening& opening : setup.openings) {
    if (opening.boundary.is_open())
      widest = std::max(widest.value_or(0), diameter_of(*opening.end, setup.domain.dimensions));
  }
  return widest;
}

}  // namespace lbm::solver
