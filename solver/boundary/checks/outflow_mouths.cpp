// An outflow holds only the mean of its pressure, so separate mouths on one settle at different
// ones.
#include <fmt/format.h>

#include <algorithm>

#include "comm/records.hpp"
#include "io/geometry/disjoint_sets.hpp"
#include "solver/boundary/checks/wall_checks.hpp"

namespace lbm::solver {
namespace {

/// The cells before a surface on a face, by their sorted indices in the domain. Collective.
std::vector<std::int64_t> cells_before(const Problem& problem, const Walls& walls,
                                       std::size_t surface, const comm::World& world) {
  const comm::Box all{{}, problem.setup.domain.cells};
  std::vector<std::int64_t> own;
  for (const Link& link : walls.links) {
    if (link.lattice == 0 && link.surface == surface &&
        link.direction <= 2 * problem.physics.dimensions) {
      own.push_back(all.index_of(walls.block.cell_at(link.cell)));
    }
  }
  std::vector<std::int64_t> cells = comm::gather_records(own, world);
  std::ranges::sort(cells);
  return cells;
}

/// How many of the cells each connected set has, at the place of its first.
std::vector<std::size_t> sizes_of_mouths(const io::Domain& domain,
                                         const std::vector<std::int64_t>& cells) {
  const comm::Box all{{}, domain.cells};
  io::DisjointSets mouths(cells.size());
  for (std::uint32_t member = 0; member < cells.size(); ++member) {
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      comm::Index3 next = all.cell_at(cells[member]);
      if (++next[axis] == domain.cells[axis] && !domain.periodic[axis]) continue;
      const std::int64_t index = all.index_of(comm::wrapped(next, domain.cells));
      const auto found = std::ranges::lower_bound(cells, index);
      if (found != cells.end() && *found == index) mouths.join(member, found - cells.begin());
    }
  }
  std::vector<std::size_t> sizes(cells.size());
  for (std::uint32_t member = 0; member < cells.size(); ++member) ++sizes[mouths.root(member)];
  return sizes;
}

}  // namespace

std::optional<std::string> split_outflow_warning(const Problem& problem, const Walls& walls,
                                                 const comm::World& world) {
  const io::Domain& domain = problem.setup.domain;
  for (std::size_t surface = 0; surface < walls.surfaces.size(); ++surface) {
    if (walls.surfaces[surface].boundary.type != io::Boundary::Type::outflow) continue;
    const std::vector<std::int64_t> cells = cells_before(problem, walls, surface, world);
    std::vector<std::size_t> sizes = sizes_of_mouths(domain, cells);
    // A few stray cells carry too little to matter.
    if (cells.empty() || 50 * std::ranges::max(sizes) > 49 * cells.size()) continue;
    const auto count = std::ranges::count_if(sizes, [](std::size_t size) { return size > 0; });
    *std::ranges::max_element(sizes) = 0;
    const std::int64_t second = cells[std::ranges::max_element(sizes) - sizes.begin()];
    return fmt::format(
        "{}: this outflow has {} separate mouths, one of them at {}, and holds only their mean "
        "pressure, so the flow may split wrongly between them. Make it `pressure`, or give each "
        "mouth its own patch.",
        problem.setup.place_of(io::boundary_paths(problem.setup).at(surface)), count,
        position_text(domain, domain.centre_of(comm::Box{{}, domain.cells}.cell_at(second))));
  }
  return std::nullopt;
}

}  // namespace lbm::solver
