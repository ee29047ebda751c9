// A wall stays where it is, so the part of its velocity along its normal pumps fluid through it.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "solver/boundary/checks/wall_checks.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

/// The piece of a body's surface that one link along an axis stands for.
struct WallPiece {
  const BodyLink& link;
  io::Vector3 normal;
  double speed;   ///< Times the piece's area, in lattice units.
  double across;  ///< Likewise, of the velocity along the normal.
};

/// The sine of the angle by which the normal of a round body may be off: that of an octagon's side
/// for a mesh or a staircase, whose links do not end on the surface, and more for voxels.
double normal_tolerance(const io::Body& body) {
  if (std::holds_alternative<io::VoxelFile>(body.shape)) return 0.6;
  return body.staircase || std::holds_alternative<io::MeshFile>(body.shape) ? 0.4 : 0.02;
}

/// Voxels' faces tell nothing of the surface that they stand for, but all of a cell's links do.
io::Vector3 normal_from_links(std::span<const BodyLink> of_cell, const BodyLink& own,
                              const codegen::Lattice& lattice) {
  io::Vector3 sum{};
  for (const BodyLink& link : of_cell) {
    if (link.body != own.body) continue;
    sum = stepped(sum, -lattice.weights[link.direction],
                  vector_of(lattice.velocities[link.direction]));
  }
  return length_of(sum) > 1e-9 ? stepped({}, 1 / length_of(sum), sum) : io::Vector3{};
}

WallPiece piece_at(const Problem& problem, const Walls& walls, std::span<const BodyLink> of_cell,
                   const BodyLink& link, const codegen::Lattice& lattice) {
  const io::Domain& domain = problem.setup.domain;
  const io::Body& body = problem.setup.bodies[link.body];
  const io::Vector3 step = vector_of(lattice.velocities[link.direction]);
  io::Vector3 point = stepped(domain.centre_of(walls.block.cell_at(link.cell)),
                              link.fraction * domain.spacing, step);
  for (int axis = 0; axis < 3; ++axis) point[axis] -= link.image[axis] * domain.size[axis];
  io::Vector3 velocity{};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    velocity[axis] = body.boundary.velocity[axis](point) / problem.units.velocity();
  }
  const io::Vector3 normal = std::holds_alternative<io::VoxelFile>(body.shape)
                                 ? normal_from_links(of_cell, link, lattice)
                                 : vector_of(link.normal);
  const double area = std::abs(inner(normal, step));
  return {link, normal, area * length_of(velocity), area * inner(velocity, normal)};
}

template <typename Visit>
void for_each_moving_piece(const Problem& problem, std::span<const BodyLink> links,
                           const Walls& walls, Visit&& visit) {
  const codegen::Lattice& lattice = problem.link_lattice();
  for (std::size_t first = 0, end = 0; first < links.size(); first = end) {
    while (end < links.size() && links[end].cell == links[first].cell) ++end;
    const std::span<const BodyLink> of_cell = links.subspan(first, end - first);
    for (const BodyLink& link : of_cell) {
      if (is_moving_wall(problem.setup.bodies[link.body].boundary) &&
          std::ranges::count(lattice.velocities[link.direction], 0) == 2) {
        visit(piece_at(problem, walls, of_cell, link, lattice));
      }
    }
  }
}

/// A body's sums: of the speed, of what crosses beyond doubt, and of all that crosses the pieces
/// which face each of 27 ways.
enum PieceSum {
  all_speed,
  steep_crossing,
  crossing_by_facing,
  piece_sums = crossing_by_facing + 27
};

int facing_of(const io::Vector3& normal) {
  int facing = 0;
  for (const double part : normal) facing = 3 * facing + (part > 0.37 ? 2 : part < -0.37 ? 0 : 1);
  return facing;
}

bool is_crossed(const io::Body& body, std::span<const comm::ExactSum> sums) {
  const double speed = sums[all_speed].value();
  if (sums[steep_crossing].value() > 0.02 * speed) return true;
  if (!std::holds_alternative<io::MeshFile>(body.shape)) return false;
  // What enters one half of a round body's facet leaves by the other. Off its axis it does not.
  double one_sided = 0;
  for (const comm::ExactSum& sum : sums.subspan(crossing_by_facing)) {
    one_sided += std::abs(sum.value());
  }
  return one_sided > 0.1 * speed;
}

std::string and_others(std::size_t count) {
  return count > 1 ? fmt::format(" (as on {} more)", count - 1) : "";
}

}  // namespace

std::optional<std::string> crossed_face_warning(const Problem& problem, const Walls& walls,
                                                const comm::World& world) {
  const codegen::Lattice& lattice = problem.link_lattice();
  // For each surface, the sizes of what its links bring: of all, and of those along its normal.
  std::vector<comm::ExactSum> sums(2 * walls.surfaces.size());
  for (const Link& link : walls.links) {
    if (link.value == 0 || link.lattice != 0 || walls.surfaces[link.surface].body) continue;
    sums[2 * link.surface].add(std::abs(link.value));
    if (std::ranges::count(lattice.velocities[link.direction], 0) == 2) {
      sums[2 * link.surface + 1].add(std::abs(link.value));
    }
  }
  world.sum(sums);
  std::vector<std::size_t> crossed;
  for (std::size_t surface = 0; surface < walls.surfaces.size(); ++surface) {
    if (is_moving_wall(walls.surfaces[surface].boundary) &&
        sums[2 * surface + 1].value() > 1e-3 * sums[2 * surface].value()) {
      crossed.push_back(surface);
    }
  }
  if (crossed.empty()) return std::nullopt;
  return fmt::format(
      "{}: the wall's velocity crosses the wall{}, so fluid passes through it. Make its {} "
      "component 0, or use type: velocity for an inlet or a porous wall.",
      problem.setup.place_of(io::boundary_paths(problem.setup).at(crossed.front())),
      and_others(crossed.size()), "xyz"[walls.surfaces[crossed.front()].face.value_or(0) / 2]);
}

std::optional<std::string> crossed_body_warning(const Problem& problem,
                                                std::span<const BodyLink> body_links,
                                                const Walls& walls, const comm::World& world) {
  const io::Case& setup = problem.setup;
  std::map<std::size_t, std::size_t> first_sums;
  for (std::size_t body = 0; body < setup.bodies.size(); ++body) {
    if (!is_moving_wall(setup.bodies[body].boundary)) continue;
    first_sums.emplace(body, first_sums.size() * piece_sums);
  }
  if (first_sums.empty()) return std::nullopt;

  std::vector<comm::ExactSum> sums(first_sums.size() * piece_sums);
  std::map<std::size_t, std::pair<double, std::int64_t>> worst_cells;
  world.together([&] {
    for_each_moving_piece(problem, body_links, walls, [&](const WallPiece& piece) {
      const std::span<comm::ExactSum> own(&sums[first_sums.at(piece.link.body)], piece_sums);
      const double size = std::abs(piece.across);
      own[all_speed].add(piece.speed);
      if (size > normal_tolerance(setup.bodies[piece.link.body]) * piece.speed) {
        own[steep_crossing].add(size);
      }
      own[crossing_by_facing + facing_of(piece.normal)].add(piece.across);
      auto& worst = worst_cells[piece.link.body];
      if (size > worst.first) worst = {size, piece.link.cell};
    });
  });
  world.sum(sums);
  std::vector<std::size_t> crossed;
  for (const auto& [body, first] : first_sums) {
    if (is_crossed(setup.bodies[body], {&sums[first], piece_sums})) crossed.push_back(body);
  }
  if (crossed.empty()) return std::nullopt;

  const auto [size, cell] = worst_cells[crossed.front()];
  std::optional<comm::Index3> place;
  if (size == world.max(size)) place = walls.block.cell_at(cell);
  return fmt::format(
      "{}: the wall's velocity crosses the wall{}, most of all near {}. The body stays where it "
      "is, "
      "so fluid passes through it. Only a round body can spin this way, about its own axis; give "
      "any other a motion. For an inlet or "
      "a porous wall use type: velocity.",
      setup.place_of("bodies." + setup.bodies[crossed.front()].name + ".boundary.velocity"),
      and_others(crossed.size()), first_cell_text(setup.domain, place, world));
}

}  // namespace lbm::solver
