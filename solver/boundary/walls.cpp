#include "solver/boundary/walls.hpp"

#include <algorithm>
#include <cmath>

#include "solver/boundary/crossings.hpp"
#include "solver/boundary/wall_checks.hpp"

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
    const io::Vector3 first_centre = setup.domain.centre_of({0, 0, 0});
    for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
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

}  // namespace

Walls build_walls(const Problem& problem, const comm::World& world) {
  const comm::Box block = problem.decomposition.block(world.rank());
  BlockBodies bodies = voxelise(problem.setup, problem.link_lattice(), block, world);
  Walls walls{.block = block,
              .solid_box = block.grown(problem.physics.dimensions),
              .solid = std::move(bodies.solid),
              .surfaces = surfaces_of(problem, bodies),
              .warnings = std::move(bodies.warnings)};
  world.together([&] { add_cut_links(problem, bodies.links, walls); });
  warn_of_slanted_pressure(problem.setup, bodies.links, world, walls.warnings);
  walls.fluid_cells = world.sum(count_fluid(walls));
  walls.probe_feet = std::move(bodies.probe_feet);
  check_walls(problem, bodies.links, world, walls);
  return walls;
}

}  // namespace lbm::solver
