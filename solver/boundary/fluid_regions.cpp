#include "solver/boundary/fluid_regions.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>

#include "comm/records.hpp"
#include "solver/boundary/checks/wall_checks.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

/// A link to a cell that comes earlier in the grid's order.
struct BackwardLink {
  comm::Offset step;
  std::uint32_t bit;
};

/// Those along the axes come first.
std::vector<BackwardLink> backward_links(const codegen::Lattice& lattice) {
  std::vector<BackwardLink> links;
  for (int direction = 1; direction < lattice.size(); ++direction) {
    const auto& [x, y, z] = lattice.velocities[direction];
    if (std::array{z, y, x} < std::array{0, 0, 0}) links.push_back({{x, y, z}, 1U << direction});
  }
  std::stable_partition(links.begin(), links.end(), [](const BackwardLink& link) {
    return std::ranges::count(link.step, 0) == 2;
  });
  return links;
}

/// Gives each number the least of those that a chain of pairs joins it to.
void merge_regions(const std::vector<std::array<std::int64_t, 2>>& pairs,
                   std::vector<std::int64_t>& regions) {
  std::vector<std::int64_t> named;
  for (const auto& pair : pairs) named.insert(named.end(), pair.begin(), pair.end());
  std::ranges::sort(named);
  const auto place_of = [&](std::int64_t region) {
    return static_cast<std::uint32_t>(std::ranges::lower_bound(named, region) - named.begin());
  };
  io::DisjointSets sets(named.size());
  for (const auto& [a, b] : pairs) sets.join(place_of(a), place_of(b));
  for (std::int64_t& region : regions) {
    if (std::ranges::binary_search(named, region)) region = named[sets.root(place_of(region))];
  }
}

}  // namespace

// One pass that remembers two planes (Hoshen & Kopelman, Phys. Rev. B 14, 1976). Away from walls
// the links along the axes are enough.
FluidRegions::Reaches FluidRegions::label_block(const Problem& problem, const Walls& walls,
                                                io::DisjointSets& labels) {
  const std::vector<BackwardLink> links = backward_links(problem.link_lattice());
  const std::span<const BackwardLink> axis_links(links.data(), problem.physics.dimensions);
  const std::uint32_t along_row =
      std::ranges::find(links, comm::Offset{-1, 0, 0}, &BackwardLink::step)->bit;
  const comm::Index3 size = block_.extent();
  std::vector<std::uint32_t> planes(size[0] * size[1] * std::min<std::int64_t>(2, size[2]));
  const auto label_of = [&](const comm::Index3& cell) -> std::uint32_t& {
    return planes[(((cell[2] - block_.low[2]) & 1) * size[1] + cell[1] - block_.low[1]) * size[0] +
                  cell[0] - block_.low[0]];
  };
  Reaches reaches(problem.decomposition.rank_count());
  auto next_wall = walls.cells.begin();
  std::int64_t index = -1;
  comm::for_each_cell(block_, [&](const comm::Index3& cell) {
    ++index;
    if (walls.is_solid(cell)) return;
    const bool is_at_wall = next_wall != walls.cells.end() && next_wall->cell == index;
    const std::uint32_t cut = is_at_wall ? (next_wall++)->cut : 0;
    const bool follows = !runs_.empty() && runs_.back().first + runs_.back().length == index;
    if (cell[0] == block_.low[0] || (cut & along_row) != 0 || !follows) {
      runs_.push_back({index, 0, labels.add()});
    }
    ++runs_.back().length;
    const std::uint32_t label = label_of(cell) = runs_.back().label;
    for (const BackwardLink& link : is_at_wall ? std::span(links) : axis_links) {
      const comm::Index3 other = comm::moved(cell, link.step);
      // No link is cut where a level ends.
      if ((cut & link.bit) != 0 || (problem.cells && walls.is_solid(other))) continue;
      if (block_.contains(other)) {
        if (label_of(other) != label) labels.join(label_of(other), label);
      } else {
        const comm::Index3 wrapped = comm::wrapped(other, problem.setup.domain.cells);
        reaches[problem.decomposition.owner(wrapped)].push_back({label, wrapped});
      }
    }
  });
  return reaches;
}

FluidRegions::FluidRegions(const Problem& problem, const Walls& walls, const comm::World& world)
    : block_(walls.block) {
  Reaches reaches;
  world.together([&] {
    io::DisjointSets labels;
    reaches = label_block(problem, walls, labels);
    for (const std::uint32_t number : labels.numbered()) {
      regions_.push_back(std::int64_t{world.rank()} << 32 | number);
    }
  });
  for (std::vector<Reach>& to_rank : reaches) {
    for (Reach& reach : to_rank) reach.label = regions_[reach.label];
  }
  std::set<std::array<std::int64_t, 2>> pairs;
  for (const Reach& reach : comm::deliver_records(reaches, world)) {
    pairs.insert({reach.label, region_of(block_.index_of(reach.cell))});
  }
  merge_regions(comm::gather_records(std::vector(pairs.begin(), pairs.end()), world), regions_);
}

std::uint32_t FluidRegions::label_at(std::int64_t cell) const {
  return std::prev(std::ranges::upper_bound(runs_, cell, {}, &Run::first))->label;
}

FluidRegions::Extent FluidRegions::extent_of(std::int64_t region, const comm::World& world) const {
  Extent own;
  for (const Run& run : runs_) {
    if (regions_[run.label] != region) continue;
    comm::Box cells = comm::box_at(block_.cell_at(run.first));
    cells.high[0] = cells.low[0] + run.length;
    own = {own.cells + run.length, hull_of(own.bounds, cells)};
  }
  Extent whole;
  for (const Extent& part : comm::gather_records(std::vector{own}, world)) {
    whole = {whole.cells + part.cells, hull_of(whole.bounds, part.bounds)};
  }
  return whole;
}

}  // namespace lbm::solver
