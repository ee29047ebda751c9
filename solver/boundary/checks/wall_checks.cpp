#include "solver/boundary/checks/wall_checks.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace lbm::solver {

void check_walls(const Problem& problem, std::span<const BodyLink> body_links,
                 const comm::World& world, Walls& walls, std::vector<std::string>& warnings) {
  if (!problem.physics.flow) return;
  for (const std::optional<std::string>& warning :
       {problem.cells ? std::nullopt : pocket_warning(problem, walls, world),
        crossed_face_warning(problem, walls, world),
        crossed_body_warning(problem, body_links, walls, world),
        narrow_gap_warning(problem, walls, world),
        problem.cells ? std::nullopt : split_outflow_warning(problem, walls, world)}) {
    if (warning) warnings.push_back(*warning);
  }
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

}  // namespace lbm::solver
