#include "solver/boundary/wall_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace lbm::solver {

void check_walls(const Problem& problem, std::span<const BodyLink> body_links,
                 const comm::World& world, Walls& walls) {
  if (!problem.physics.flow) return;
  for (const std::optional<std::string>& warning :
       {pocket_warning(problem, walls, world), crossed_face_warning(problem, walls, world),
        crossed_body_warning(problem, body_links, walls, world),
        narrow_gap_warning(problem, walls, world), split_outflow_warning(problem, walls, world)}) {
    if (warning) walls.warnings.push_back(*warning);
  }
}

std::string boundary_key_of(const io::Case& setup, const Walls& walls, std::size_t surface) {
  const Surface& own = walls.surfaces[surface];
  if (own.body) return "bodies." + own.name + ".boundary";
  const std::string key = std::string("boundaries.") + io::face_names.at(own.face.value_or(0));
  const auto first = std::ranges::find(walls.surfaces, own.face, &Surface::face);
  const std::string patch = fmt::format("{}.{}", key, &own - &*first);
  return setup.places.contains(patch) ? patch : key;
}

std::string position_text(const io::Domain& domain, const io::Vector3& point) {
  return fmt::format("[{:g}]", fmt::join(point.begin(), point.begin() + domain.dimensions, ", "));
}

std::string first_cell_text(const io::Domain& domain, std::optional<comm::Index3> cell,
                            const comm::World& world) {
  const comm::Box all{{}, domain.cells};
  const std::int64_t first = world.min(cell ? all.index_of(*cell) : all.volume());
  return position_text(domain, domain.centre_of(all.cell_at(first)));
}

comm::Index3 around_periodic_axes(const io::Domain& domain, comm::Index3 cell) {
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] = (cell[axis] + domain.cells[axis]) % domain.cells[axis];
  }
  return cell;
}

}  // namespace lbm::solver
