#include "solver/boundary/ambient_forces.hpp"

#include <algorithm>
#include <cmath>

#include "solver/geometry/duct_ends.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {
namespace {

/// A force and its torque, from a unit excess of density.
struct Load {
  io::Vector3 force{};
  io::Vector3 torque{};
};

io::Vector3 arm_of(const io::Domain& domain, const io::Vector3& place, const io::Vector3& centre) {
  io::Vector3 arm = stepped(place, -1, centre);
  for (int axis = 0; axis < 3; ++axis) {
    const auto period = static_cast<double>(domain.cells[axis]);
    if (domain.periodic[axis]) arm[axis] -= period * std::rint(arm[axis] / period);
  }
  return arm;
}

/// As sum_crossings in links.cl finds them. Surfaces with no centre are left out.
std::vector<Load> loads_of_links(const Problem& problem, const comm::World& world,
                                 const Walls& walls,
                                 const std::vector<std::optional<io::Vector3>>& centres) {
  const codegen::Lattice& lattice = problem.link_lattice();
  std::vector<comm::ExactSum> sums(6 * walls.surfaces.size());
  const auto add = [&](const Link& link) {
    const std::optional<io::Vector3>& centre = centres[link.surface];
    if (link.lattice != 0 || !centre || !link.is_owned) return;
    io::Vector3 force{};
    io::Vector3 place{};
    for (int axis = 0; axis < 3; ++axis) {
      force[axis] = 2 * lattice.weights[link.direction] * lattice.velocities[link.direction][axis];
      place[axis] = static_cast<double>(walls.block.cell_at(link.cell)[axis]);
    }
    const io::Vector3 torque = cross(arm_of(problem.setup.domain, place, *centre), force);
    for (int axis = 0; axis < 3; ++axis) {
      sums[6 * link.surface + axis].add(force[axis]);
      sums[6 * link.surface + 3 + axis].add(torque[axis]);
    }
  };
  std::ranges::for_each(walls.links, add);
  for (const WallCell& cell : walls.cells) {
    for (int q = 1; cell.staircase != WallCell::no_staircase && q < lattice.size(); ++q) {
      if ((cell.cut >> q & 1U) == 0) continue;
      add({.cell = cell.cell,
           .surface = cell.staircase,
           .direction = static_cast<std::uint8_t>(q),
           .is_owned = cell.is_owned});
    }
  }
  world.sum(sums);
  std::vector<Load> loads(walls.surfaces.size());
  auto sum = sums.begin();
  for (Load& load : loads) {
    for (double& force : load.force) force = (sum++)->value();
    for (double& torque : load.torque) torque = (sum++)->value();
  }
  return loads;
}

Load true_load(const io::Domain& domain, const io::DuctEnd& end, const io::Vector3& centre) {
  const double pressure = 1 / (3 * std::pow(domain.spacing, domain.dimensions - 1));
  Load load;
  const auto add = [&](const io::Vector3& area, const io::Vector3& middle) {
    const io::Vector3 force = stepped({}, -pressure, area);
    load.force = stepped(load.force, 1, force);
    load.torque =
        stepped(load.torque, 1, cross(arm_of(domain, in_cells(middle, domain), centre), force));
  };
  if (domain.dimensions == 2) {
    add(stepped({}, end.area, end.normal), end.centre);
    return load;
  }
  for (const io::DuctEnd::Facet& facet : end.facets) add(area_vector(facet), middle_of(facet));
  const double sign = inner(load.force, end.normal) < 0 ? 1 : -1;
  return {stepped({}, sign, load.force), stepped({}, sign, load.torque)};
}

/// In cells. In 2D it is two points.
double rim_length(const io::Domain& domain, const io::DuctEnd& end) {
  if (domain.dimensions == 2) return 2;
  double length = 0;
  for (const auto& [from, to] : end.outline) length += distance_between(from, to);
  return length / domain.spacing;
}

}  // namespace

void add_ambient_forces(const Problem& problem, const comm::World& world, Walls& walls) {
  const io::Case& setup = problem.setup;
  const std::size_t first_body = walls.surfaces.size() - setup.bodies.size();
  const std::size_t first_opening = first_body - setup.openings.size();
  std::vector<std::optional<io::Vector3>> centres(first_opening);
  for (const io::Opening& opening : setup.openings)
    centres.emplace_back(walls.surfaces[first_body + opening.body].torque_center);
  for (std::size_t i = first_body; i < walls.surfaces.size(); ++i)
    centres.emplace_back(walls.surfaces[i].torque_center);
  std::vector<Load> loads = loads_of_links(problem, world, walls, centres);

  // Links at a rim fall to the wall or to the opening by chance, so the wall gets those that the
  // opening has beyond its true area. A larger gap is a part of the end that is not in the fluid.
  for (std::size_t i = 0; i < setup.openings.size(); ++i) {
    const io::Opening& opening = setup.openings[i];
    const std::size_t body = first_body + opening.body;
    const Load& counted = loads[first_opening + i];
    const Load exact = true_load(setup.domain, *opening.end, walls.surfaces[body].torque_center);
    const io::Vector3 gap = stepped(counted.force, -1, exact.force);
    if (length_of(gap) > rim_length(setup.domain, *opening.end) / 3) continue;
    loads[body] = {stepped(loads[body].force, 1, gap),
                   stepped(loads[body].torque, 1, stepped(counted.torque, -1, exact.torque))};
  }
  for (std::size_t i = first_body; i < walls.surfaces.size(); ++i) {
    walls.surfaces[i].ambient_force = loads[i].force;
    walls.surfaces[i].ambient_torque = loads[i].torque;
  }
}

}  // namespace lbm::solver
