#include "solver/boundary/crossings.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::solver {
namespace {

// A link through an edge between surfaces belongs to the one that comes first here. Giving a
// cavity's corners to its lid instead of its resting walls triples the error at Re 1000.
int precedence(const io::Boundary& boundary) {
  using enum io::Boundary::Type;
  constexpr std::array order{velocity, wall, pressure, outflow, slip};
  if (boundary.holds_fluid_still()) return -1;
  return static_cast<int>(std::ranges::find(order, boundary.type) - order.begin());
}

const BodyLink* link_along(std::span<const BodyLink> links, int direction) {
  const auto found = std::ranges::find(links, direction, &BodyLink::direction);
  return found == links.end() ? nullptr : &*found;
}

}  // namespace

CrossingFinder::CrossingFinder(const Problem& problem, const Walls& walls)
    : setup_(problem.setup),
      lattice_(problem.link_lattice()),
      walls_(walls),
      openings_(setup_, lattice_) {
  for (int face = 0; face < 6; ++face) {
    first_surface_[face + 1] = first_surface_[face] + static_cast<int>(setup_.faces[face].size());
  }
}

bool CrossingFinder::leaves_along(const comm::Index3& cell, const comm::Offset& step,
                                  int axis) const {
  const std::int64_t next = cell[axis] + step[axis];
  return !setup_.domain.periodic[axis] && (next < 0 || next >= setup_.domain.cells[axis]);
}

bool CrossingFinder::is_fluid(const comm::Index3& cell, const comm::Offset& step) const {
  return !leaves_along(cell, step, 0) && !leaves_along(cell, step, 1) &&
         !leaves_along(cell, step, 2) && !walls_.is_solid(comm::moved(cell, step));
}

int CrossingFinder::patch_at(int face, comm::Index3 cell) const {
  const io::Face& patches = setup_.faces[face];
  if (patches.size() == 1) return first_surface_[face];
  const io::Domain& domain = setup_.domain;
  for (int axis = 0; axis < 3; ++axis)
    cell[axis] = (cell[axis] + domain.cells[axis]) % domain.cells[axis];
  const auto [known, is_new] =
      patch_of_cell_[face].try_emplace(comm::Box{{}, domain.cells}.index_of(cell), 0);
  int& patch = known->second;
  if (is_new) {
    io::Vector3 point = domain.centre_of(cell);
    point[face / 2] = domain.origin[face / 2] + face % 2 * domain.size[face / 2];
    while (patch + 1 < std::ssize(patches) && patches[patch].where(point) == 0) ++patch;
  }
  return first_surface_[face] + patch;
}

Crossing CrossingFinder::on_body(const comm::Index3& cell, int direction,
                                 const BodyLink& link) const {
  const io::Domain& domain = setup_.domain;
  Crossing crossing{
      .direction = direction,
      .surface = first_surface_[6] + static_cast<int>(setup_.openings.size()) + link.body,
      .fraction = link.fraction,
      .point = domain.centre_of(cell)};
  int steepest = 0;
  for (int axis = 0; axis < 3; ++axis) {
    crossing.point[axis] +=
        link.fraction * lattice_.velocities[link.direction][axis] * domain.spacing -
        link.image[axis] * domain.size[axis];
    crossing.normal[axis] = link.normal[axis];
    if (std::abs(link.normal[axis]) > std::abs(link.normal[steepest])) steepest = axis;
  }
  comm::Offset along = lattice_.velocities[direction];
  along[steepest] = 0;
  if (is_fluid(cell, along)) crossing.along_surface = along;
  pass_to_opening(crossing, link.body);
  return crossing;
}

bool CrossingFinder::pass_to_opening(Crossing& crossing, std::optional<std::size_t> body) const {
  const std::optional<int> index = openings_.met_by(crossing, body);
  if (!index) return false;
  const io::Opening& opening = setup_.openings[*index];
  crossing.surface = first_surface_[6] + *index;
  if (opening.end->is_flat() || !body) crossing.normal = opening.end->normal;
  if (opening.boundary.flow_rate) {
    // It bounces back half-way, which is exact for a flow that is the same along the normal.
    crossing.point = stepped(crossing.point, (0.5 - crossing.fraction) * setup_.domain.spacing,
                             vector_of(lattice_.velocities[crossing.direction]));
  }
  return true;
}

Crossing CrossingFinder::on_patch(const comm::Index3& cell, int direction) const {
  const io::Vector3 c = vector_of(lattice_.velocities[direction]);
  const int axis = c[0] != 0 ? 0 : c[1] != 0 ? 1 : 2;
  return {.direction = direction,
          .surface = patch_at(2 * axis + (c[axis] > 0 ? 1 : 0), cell),
          .point = stepped(setup_.domain.centre_of(cell), setup_.domain.spacing / 2, c),
          .normal = stepped({}, -1, c)};
}

Crossing CrossingFinder::on_face(const comm::Index3& cell, int direction,
                                 std::span<const BodyLink> body_links) const {
  const codegen::Velocity& c = lattice_.velocities[direction];
  Crossing crossing{.direction = direction, .surface = -1, .point = setup_.domain.centre_of(cell)};
  for (int axis = 0; axis < 3; ++axis) {
    crossing.point[axis] += c[axis] * setup_.domain.spacing / 2;
    if (!leaves_along(cell, c, axis)) crossing.along_surface[axis] = c[axis];
  }

  if (pass_to_opening(crossing, std::nullopt)) {
    if (!is_fluid(cell, crossing.along_surface)) crossing.along_surface = {};
    return crossing;
  }

  // A diagonal link crosses where two cells' faces meet, and each may have its own patch.
  const auto rank = [&](int surface) {
    return std::pair(precedence(walls_.surfaces[surface].boundary), surface);
  };
  for (int axis = 0; axis < 3; ++axis) {
    if (!leaves_along(cell, c, axis)) continue;
    const int face = 2 * axis + (c[axis] > 0 ? 1 : 0);
    const int surface = std::min(rank(patch_at(face, cell)),
                                 rank(patch_at(face, comm::moved(cell, crossing.along_surface))))
                            .second;
    crossing.normal[axis] = -c[axis];
    crossing.mirrored[axis] = walls_.surfaces[surface].boundary.type == io::Boundary::Type::slip;
    if (walls_.surfaces[surface].boundary.is_open()) crossing.opening = surface;
    if (crossing.surface < 0 || rank(surface) < rank(crossing.surface)) crossing.surface = surface;
  }

  const io::Boundary::Type type = walls_.surfaces[crossing.surface].boundary.type;
  if (type == io::Boundary::Type::wall || type == io::Boundary::Type::velocity) return crossing;

  // A body that reaches a slip or an open face goes straight on beyond it.
  if (const BodyLink* beside = link_along(body_links, lattice_.index_of(crossing.along_surface))) {
    return on_body(cell, direction, *beside);
  }
  if (is_fluid(cell, crossing.along_surface)) return crossing;
  if (!body_links.empty()) {
    BodyLink nearby = body_links.front();
    nearby.fraction = 0.5;
    return on_body(cell, direction, nearby);
  }
  crossing.along_surface = {};
  if (type == io::Boundary::Type::slip) crossing.mirrored = {true, true, true};
  return crossing;
}

std::uint32_t CrossingFinder::find(const comm::Index3& cell, std::span<const BodyLink> body_links,
                                   std::vector<Crossing>& crossings) const {
  crossings.clear();
  std::uint32_t cut = 0;
  for (int q = 1; q < lattice_.size(); ++q) {
    if (const BodyLink* link = link_along(body_links, q)) {
      crossings.push_back(on_body(cell, q, *link));
    } else if (!is_fluid(cell, lattice_.velocities[q])) {
      crossings.push_back(on_face(cell, q, body_links));
    } else {
      continue;
    }
    cut |= 1U << q;
  }
  for (Crossing& crossing : crossings) {
    crossing.cell = walls_.block.index_of(cell);
    const int back = codegen::opposite(crossing.direction);
    if ((cut >> back & 1U) != 0)
      crossing.behind = &*std::ranges::find(crossings, back, &Crossing::direction);
  }
  return cut;
}

}  // namespace lbm::solver
