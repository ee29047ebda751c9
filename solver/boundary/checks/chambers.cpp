// Interfaces do not keep mass. An outlet makes up for that, or else one account for all the fluid.
#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "comm/records.hpp"
#include "solver/boundary/checks/wall_checks.hpp"
#include "solver/boundary/fluid_regions.hpp"

namespace lbm::solver {
namespace {

/// A level, and one of its FluidRegions.
using LevelRegion = std::array<std::int64_t, 2>;

/// Cells of two levels that hold the same fluid.
struct Seam {
  LevelRegion fine{};
  LevelRegion coarse{};
  comm::Index3 first_cell{};  ///< Of the coarser level.
  std::int64_t cells = 0;

  auto place() const { return std::tuple(coarse[0], first_cell); }
  void add(const Seam& other) {
    const std::int64_t all = cells + other.cells;
    if (cells == 0 || other.place() < place()) *this = other;
    cells = all;
  }
};

/// So that no thin wall parts it from its parent or its children.
bool is_clear_of_walls(const Walls& walls, const comm::Index3& cell) {
  return !walls.is_solid(cell) &&
         !std::ranges::binary_search(walls.cells, walls.block.index_of(cell), {}, &WallCell::cell);
}

void add_seams(const Problem& problem, const Walls& walls, const std::vector<FluidRegions>& regions,
               int level, const comm::World& world, std::vector<Seam>& seams) {
  const LevelCells& cells = *problem.at_level(level).cells;
  const Walls& fine = walls.at_level(level);
  const Walls& coarse = walls.at_level(level - 1);
  std::vector<std::vector<Seam>> by_owner(world.size());
  (cells.held - cells.region).for_each_cell(fine.block, [&](const comm::Index3& ghost) {
    if ((ghost[0] | ghost[1] | ghost[2]) % 2 != 0 || !is_clear_of_walls(fine, ghost)) return;
    const comm::Index3 parent = comm::box_at(ghost).scaled(problem.physics.dimensions, -1).low;
    by_owner[problem.at_level(level - 1).decomposition.owner(parent)].push_back(
        {{level, regions[level].region_of(fine.block.index_of(ghost))}, {}, parent, 1});
  });
  std::map<std::array<LevelRegion, 2>, Seam> own;
  for (Seam& seam : comm::deliver_records(by_owner, world)) {
    if (!is_clear_of_walls(coarse, seam.first_cell)) continue;
    seam.coarse = {level - 1, regions[level - 1].region_of(coarse.block.index_of(seam.first_cell))};
    own[{seam.fine, seam.coarse}].add(seam);
  }
  for (const auto& entry : own) seams.push_back(entry.second);
}

std::vector<LevelRegion> regions_with_outlets(const Walls& walls,
                                              const std::vector<FluidRegions>& regions) {
  std::set<LevelRegion> found;
  for (int level = 0; level < std::ssize(regions); ++level) {
    for (const Link& link : walls.at_level(level).links) {
      const io::Boundary& boundary = walls.surfaces[link.surface].boundary;
      if (boundary.is_open() && boundary.type != io::Boundary::Type::velocity)
        found.insert({level, regions[level].region_of(link.cell)});
    }
  }
  return {found.begin(), found.end()};
}

}  // namespace

std::optional<std::string> chamber_warning(const Problem& problem, const Walls& walls,
                                           const comm::World& world) {
  std::vector<FluidRegions> regions;
  std::vector<Seam> seams;
  for (int level = 0; level < problem.levels(); ++level) {
    regions.emplace_back(problem.at_level(level), walls.at_level(level), world);
    if (level > 0) add_seams(problem, walls, regions, level, world, seams);
  }
  seams = comm::gather_records(seams, world);

  io::DisjointSets sets;
  std::map<LevelRegion, std::uint32_t> members;
  const auto root_of = [&](const LevelRegion& region) {
    if (!members.contains(region)) members[region] = sets.add();
    return sets.root(members[region]);
  };
  for (const Seam& seam : seams) sets.join(root_of(seam.fine), root_of(seam.coarse));
  std::map<std::uint32_t, Seam> chambers;
  for (const Seam& seam : seams) chambers[root_of(seam.fine)].add(seam);
  if (!problem.drive.has_outlet && chambers.size() < 2) return std::nullopt;
  for (const LevelRegion& open : comm::gather_records(regions_with_outlets(walls, regions), world))
    chambers.erase(root_of(open));
  if (chambers.empty()) return std::nullopt;

  const Seam& least = std::ranges::min_element(chambers, {}, [](const auto& entry) {
                        return std::tuple(entry.second.cells, entry.second.place());
                      })->second;
  const io::Domain& grid = problem.at_level(static_cast<int>(least.coarse[0])).setup.domain;
  return fmt::format(
      "{}: near {}, levels {} and {} meet in fluid that is sealed off from the rest and has no "
      "outlet. Its mass is not kept, so its pressure and the forces on its walls will drift. Put "
      "that space on one level, or make it solid.",
      problem.setup.place_of("domain.refine"),
      position_text(grid, grid.centre_of(least.first_cell)), grid.level, grid.level + 1);
}

}  // namespace lbm::solver
