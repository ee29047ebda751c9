#include "solver/boundary/wall_feet.hpp"

#include <algorithm>

#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

/// Cosines: facets within 18 degrees are flat enough to balance, and within 30 they are one wall.
constexpr double flat_facets = 0.95;
constexpr double one_wall = 0.866;

struct Facet {
  const Crossing* crossing;
  io::Vector3 normal;
  io::Vector3 place;  ///< From the cell.
  double area;
};

Facet facet_of(const codegen::Lattice& lattice, const Surface& surface, const Crossing& crossing) {
  const io::Vector3 c = vector_of(lattice.velocities[crossing.direction]);
  const io::Vector3 normal =
      surface.face ? vector_of(comm::step_towards(*surface.face ^ 1)) : crossing.normal;
  return {&crossing, normal, stepped({}, crossing.fraction, c),
          6 * lattice.weights[crossing.direction] * std::abs(inner(c, normal))};
}

/// Slip along one wall of a corner would blow through the other.
void note_corner(const Facet& other, WallFoot& foot) {
  const bool rises = inner(other.place, foot.normal) + foot.distance() > -1e-3;
  if (!rises || inner(other.normal, foot.normal) > one_wall) return;
  io::Vector3 rest = other.normal;
  for (const io::Vector3& known : {foot.normal, foot.across[0], foot.across[1]})
    rest = stepped(rest, -inner(rest, known), known);
  if (length_of(rest) < 0.5) return;
  foot.across[foot.across[0] == io::Vector3{} ? 0 : 1] = unit_vector(rest);
}

/// Then no pressure on the facet acts where the cell may slip: along its wall, or along a crease.
bool is_across_slip(const io::Vector3& normal, const WallFoot& foot) {
  if (foot.across[0] == io::Vector3{}) return inner(normal, foot.normal) >= flat_facets;
  return std::hypot(inner(normal, foot.normal), inner(normal, foot.across[0])) >= flat_facets;
}

template <typename Wanted>
std::vector<Facet> facets_among(const Problem& problem, const std::vector<Surface>& surfaces,
                                std::span<const Crossing> crossings, const Wanted& is_wanted) {
  std::vector<Facet> facets;
  for (const Crossing& crossing : crossings) {
    if (is_wanted(crossing.surface))
      facets.push_back(facet_of(problem.link_lattice(), surfaces[crossing.surface], crossing));
  }
  return facets;
}

WallFoot nearest_foot(const std::vector<Facet>& facets) {
  const Facet& nearest = *std::ranges::min_element(
      facets, {}, [](const Facet& facet) { return inner(facet.place, facet.place); });
  WallFoot foot{.cell = nearest.crossing->cell,
                .surface = nearest.crossing->surface,
                .normal = nearest.normal,
                .offset = stepped({}, -1, nearest.place),
                .point = nearest.crossing->point};
  for (const Facet& facet : facets) foot.area += facet.area;
  return foot;
}

/// Onto the mean plane of the facets that belong to its wall.
void move_under_cell(const std::vector<Facet>& facets, double spacing, WallFoot& foot) {
  io::Vector3 normal{};
  double distance = 0;
  double weights = 0;
  for (const Facet& facet : facets) {
    if (inner(facet.normal, foot.normal) < one_wall) continue;
    const double weight = facet.area + 1e-9;
    normal = stepped(normal, weight, facet.normal);
    distance -= weight * inner(facet.place, facet.normal);
    weights += weight;
  }
  foot.normal = unit_vector(normal);
  const io::Vector3 offset = stepped({}, std::max(distance / weights, 0.0), foot.normal);
  foot.point = stepped(foot.point, spacing, stepped(foot.offset, -1, offset));
  foot.offset = offset;
}

}  // namespace

WallFoot measured_foot(const Problem& problem, const std::vector<Surface>& surfaces,
                       std::span<const Crossing> crossings, int surface) {
  return nearest_foot(
      facets_among(problem, surfaces, crossings, [&](int met) { return met == surface; }));
}

std::optional<WallFoot> modelled_foot(const Problem& problem, const std::vector<Surface>& surfaces,
                                      std::span<const Crossing> crossings) {
  const std::vector<Facet> facets = facets_among(
      problem, surfaces, crossings, [&](int met) { return surfaces[met].boundary.has_wall_model; });
  if (facets.empty()) return std::nullopt;
  WallFoot foot = nearest_foot(facets);
  move_under_cell(facets, problem.units.length, foot);
  const auto is_wall = [&](int met) {
    return surfaces[met].boundary.type == io::Boundary::Type::wall;
  };
  for (const Facet& other : facets_among(problem, surfaces, crossings, is_wall))
    note_corner(other, foot);
  foot.is_flat = std::ranges::all_of(
      facets, [&](const Facet& facet) { return is_across_slip(facet.normal, foot); });
  return foot;
}

io::Vector3 wall_velocity_at(const Problem& problem, const Surface& surface, const WallFoot& foot) {
  io::Vector3 velocity{};
  for (int axis = 0; axis < problem.physics.dimensions; ++axis)
    velocity[axis] = surface.boundary.velocity[axis](foot.point) / problem.units.velocity();
  return velocity;
}

}  // namespace lbm::solver
