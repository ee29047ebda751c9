#include "solver/boundary/walls.hpp"

#include <algorithm>
#include <cmath>

#include "solver/boundary/crossings.hpp"
#include "solver/boundary/suction.hpp"
#include "solver/boundary/wall_checks.hpp"
#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {
namespace {

std::vector<Surface> surfaces_of(const Problem& problem, const BlockBodies& bodies) {
  const io::Case& setup = problem.setup;
  std::vector<Surface> surfaces;
  for (int face = 0; face < 6; ++face) {
    for (const io::Patch& patch : setup.faces[face]) {
      surfaces.push_back({.name = patch.name, .face = face, .boundary = patch.boundary});
    }
  }
  for (int index = 0; index < std::ssize(setup.bodies); ++index) {
    const io::Body& body = setup.bodies[index];
    Surface surface{.name = body.name, .body = index, .boundary = body.boundary};
    surface.leaks = setup.fluid && body.boundary.type == io::Boundary::Type::wall &&
                    !(body.staircase && body.boundary.is_resting_wall());
    surface.starts_by_half = problem.has_central_walls && surface.leaks &&
                             body.boundary.fastest > 0 && setup.initial.fastest == 0;
    const io::Vector3 first_centre = setup.domain.centre_of({0, 0, 0});
    for (int axis = 0; !bodies.torque_centers.empty() && axis < setup.domain.dimensions; ++axis) {
      surface.torque_center[axis] =
          (bodies.torque_centers[index][axis] - first_centre[axis]) / setup.domain.spacing;
    }
    surfaces.push_back(surface);
  }
  return surfaces;
}

// The cells at the domain's faces and those with a link to a body, sorted.
std::vector<std::int64_t> cells_near_surfaces(const io::Domain& domain, const comm::Box& block,
                                              const std::vector<BodyLink>& body_links) {
  std::vector<std::int64_t> cells;
  for (int face = 0; face < 2 * domain.dimensions; ++face) {
    const int axis = face / 2;
    if (domain.periodic[axis]) continue;
    comm::Box layer{{}, domain.cells};
    layer.low[axis] = face % 2 * (domain.cells[axis] - 1);
    layer.high[axis] = layer.low[axis] + 1;
    comm::for_each_cell(comm::intersection(layer, block),
                        [&](const comm::Index3& cell) { cells.push_back(block.index_of(cell)); });
  }
  for (const BodyLink& link : body_links) {
    if (cells.empty() || cells.back() != link.cell) cells.push_back(link.cell);
  }
  std::sort(cells.begin(), cells.end());
  cells.erase(std::unique(cells.begin(), cells.end()), cells.end());
  return cells;
}

void add_cut_links(const Problem& problem, const std::vector<BodyLink>& body_links, Walls& walls) {
  const CrossingFinder finder(problem, walls);
  std::vector<Crossing> crossings;
  auto next = body_links.begin();
  for (const std::int64_t index :
       cells_near_surfaces(problem.setup.domain, walls.block, body_links)) {
    const comm::Index3 cell = walls.block.cell_at(index);
    const auto first = next;
    while (next != body_links.end() && next->cell == index) ++next;
    if (walls.is_solid(cell)) continue;
    walls.cells.push_back({index, finder.find(cell, {first, next}, crossings)});
    for (const Crossing& crossing : crossings) {
      add_rules(problem, walls.surfaces, crossing, walls.links);
    }
  }
}

// The pressure rule copies cells along the surface, which is exact only on a plane of the grid.
void warn_of_slanted_pressure(const io::Case& setup, const std::vector<BodyLink>& links,
                              const comm::World& world, std::vector<std::string>& warnings) {
  for (std::size_t index = 0; index < setup.bodies.size(); ++index) {
    const io::Body& body = setup.bodies[index];
    if (body.boundary.type != io::Boundary::Type::pressure) continue;
    const bool is_slanted = std::ranges::any_of(links, [&](const BodyLink& link) {
      const auto& [x, y, z] = link.normal;
      return link.body == index && std::max({std::abs(x), std::abs(y), std::abs(z)}) < 0.999F;
    });
    if (!world.any(is_slanted)) continue;
    warnings.push_back(
        setup.place_of("bodies." + body.name + ".boundary") +
        ": a curved or tilted surface holds its pressure only roughly, so a flow rate "
        "that it drives may be several percent off. Measure pressures with probes, or "
        "end the duct on a face of the domain or of a box.");
  }
}

std::int64_t count_fluid(const Walls& walls) {
  std::int64_t count = walls.block.volume();
  if (walls.solid.empty()) return count;
  comm::for_each_cell(walls.block,
                      [&](const comm::Index3& cell) { count -= walls.is_solid(cell) ? 1 : 0; });
  return count;
}

void sum_driven_masses(const comm::World& world, Walls& walls) {
  std::vector<comm::ExactSum> sums(walls.surfaces.size());
  for (const Link& link : walls.links) {
    if (link.lattice != 0) continue;
    // Interpolation scales a link's push by what it does not take from the opposite population.
    const bool is_set = walls.surfaces[link.surface].boundary.type == io::Boundary::Type::velocity;
    sums[link.surface].add(is_set ? link.value / (1 - link.back) : link.value);
  }
  world.sum(sums);
  for (std::size_t i = 0; i < sums.size(); ++i) walls.surfaces[i].driven_mass = sums[i].value();
}

void make_flow_rates_exact(const Units& units, Walls& walls) {
  std::vector<double> corrections;
  for (Surface& surface : walls.surfaces) {
    const std::optional<io::FlowRate>& wanted = surface.boundary.flow_rate;
    const bool is_corrected = wanted && surface.driven_mass != 0;
    corrections.push_back(is_corrected ? wanted->rate / units.flow_rate() / surface.driven_mass
                                       : 1);
    surface.driven_mass *= corrections.back();
  }
  for (Link& link : walls.links) {
    if (link.lattice == 0) link.value *= corrections[link.surface];
  }
}

// As sum_crossings in links.cl finds them.
void add_ambient_forces(const Problem& problem, const comm::World& world, Walls& walls) {
  const io::Domain& domain = problem.setup.domain;
  const codegen::Lattice& lattice = problem.link_lattice();
  std::vector<comm::ExactSum> sums(6 * walls.surfaces.size());
  for (const Link& link : walls.links) {
    const Surface& surface = walls.surfaces[link.surface];
    if (link.lattice != 0 || !surface.body) continue;
    std::array<double, 3> force{};
    std::array<double, 3> arm{};
    for (int axis = 0; axis < 3; ++axis) {
      const auto period = static_cast<double>(domain.cells[axis]);
      force[axis] = 2 * lattice.weights[link.direction] * lattice.velocities[link.direction][axis];
      arm[axis] =
          static_cast<double>(walls.block.cell_at(link.cell)[axis]) - surface.torque_center[axis];
      if (domain.periodic[axis]) arm[axis] -= period * std::rint(arm[axis] / period);
    }
    for (int axis = 0; axis < 3; ++axis) {
      const int next = (axis + 1) % 3;
      const int last = (axis + 2) % 3;
      sums[6 * link.surface + axis].add(force[axis]);
      sums[6 * link.surface + 3 + axis].add(arm[next] * force[last] - arm[last] * force[next]);
    }
  }
  world.sum(sums);
  auto sum = sums.begin();
  for (Surface& surface : walls.surfaces) {
    for (double& force : surface.ambient_force) force = (sum++)->value();
    for (double& torque : surface.ambient_torque) torque = (sum++)->value();
  }
}

Walls walls_without_links(const Problem& problem, const comm::Box& block, BlockBodies& bodies) {
  return {.block = block,
          .solid_box = block.grown(problem.physics.dimensions),
          .solid = std::move(bodies.solid),
          .surfaces = surfaces_of(problem, bodies),
          .warnings = std::move(bodies.warnings)};
}

}  // namespace

Walls build_walls(const Problem& problem, const comm::World& world) {
  const comm::Box block = problem.decomposition.block(world.rank());
  BlockBodies bodies = voxelise(problem.setup, problem.link_lattice(), block, world);
  Walls walls = walls_without_links(problem, block, bodies);
  world.together([&] { add_cut_links(problem, bodies.links, walls); });
  sum_driven_masses(world, walls);
  make_flow_rates_exact(problem.units, walls);
  if (problem.units.pressure_level != problem.units.force_level) {
    add_ambient_forces(problem, world, walls);
  }
  warn_of_slanted_pressure(problem.setup, bodies.links, world, walls.warnings);
  walls.fluid_cells = world.sum(count_fluid(walls));
  walls.probe_feet = std::move(bodies.probe_feet);
  check_walls(problem, bodies.links, world, walls);
  steady_suction(problem, world, walls);
  return walls;
}

Walls walls_along(const Problem& problem, int face) {
  const io::Domain& domain = problem.setup.domain;
  comm::Box layer{{}, domain.cells};
  layer.low[face / 2] = face % 2 * (domain.cells[face / 2] - 1);
  layer.high[face / 2] = layer.low[face / 2] + 1;
  std::vector<std::int64_t> link_counts;
  BlockBodies bodies = trace_bodies(place_bodies(problem.setup, domain), domain,
                                    problem.link_lattice(), layer, link_counts);
  Walls walls = walls_without_links(problem, layer, bodies);
  add_cut_links(problem, bodies.links, walls);
  sum_driven_masses(comm::World(MPI_COMM_SELF), walls);
  return walls;
}

double feedback_weight(const Problem& problem, const Link& link, const Surface& surface) {
  if (!problem.physics.flow || link.lattice != 0) return std::abs(link.density);
  // A link that a moving wall has passed to an outflow steers no density.
  const bool is_fed = surface.leaks || (surface.has_feedback() && link.density != 0);
  return is_fed ? problem.link_lattice().weights[link.direction] : 0;
}

}  // namespace lbm::solver
