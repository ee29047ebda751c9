#include "solver/grid/fluid_share.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "solver/geometry/parallel.hpp"
#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {
namespace {

/// One in each of up to 64 layers of the last axis, spread across it by Weyl's sequence.
std::vector<comm::Box> sampled_patches(const io::Domain& domain) {
  const int last = domain.dimensions - 1;
  const std::int64_t count = std::min<std::int64_t>(domain.cells[last], 64);
  const comm::Index3 most{512, 128, 1};
  std::vector<comm::Box> patches(count, {{}, {1, 1, 1}});
  for (std::int64_t i = 0; i < count; ++i) {
    comm::Box& patch = patches[i];
    for (int axis = 0; axis < last; ++axis) {
      const std::int64_t pieces = (domain.cells[axis] + most[axis] - 1) / most[axis];
      const double place = std::fmod(static_cast<double>(i) * std::sqrt(2.0 + 3 * axis), 1.0);
      const auto piece = static_cast<std::int64_t>(place * static_cast<double>(pieces));
      patch.low[axis] = domain.cells[axis] * piece / pieces;
      patch.high[axis] = domain.cells[axis] * (piece + 1) / pieces;
    }
    patch.low[last] = (2 * i + 1) * domain.cells[last] / (2 * count);
    patch.high[last] = patch.low[last] + 1;
  }
  return patches;
}

}  // namespace

double FluidShare::of_granules(int granule) const {
  return by_granule.at(std::countr_zero(static_cast<unsigned>(granule)));
}

void FluidCounts::add_fluid(const SolidCells& solid, const comm::Box& box) {
  comm::for_each_piece(box, box.extent()[0], [&](const comm::Box& row) {
    std::int64_t last = -1;
    solid.for_each_fluid(row.low, row.high[0], [&](std::int64_t x) {
      for (std::size_t bits = 0; bits < by_granule.size(); ++bits) {
        if ((x - row.low[0]) >> bits != last >> bits) by_granule[bits] += 1 << bits;
      }
      last = x - row.low[0];
    });
  });
}

void FluidCounts::add_walls(const io::Case& setup, const BlockBodies& bodies) {
  std::int64_t last = -1;
  for (const BodyLink& link : bodies.links) {
    const io::Body& body = setup.bodies[link.body];
    if (link.cell != std::exchange(last, link.cell)) ++wall_cells;
    if (!body.staircase || !body.boundary.is_resting_wall()) ++listed_links;
  }
}

void FluidCounts::add(const FluidCounts& other) {
  std::ranges::transform(by_granule, other.by_granule, by_granule.begin(), std::plus());
  wall_cells += other.wall_cells;
  listed_links += other.listed_links;
}

FluidShare FluidCounts::share_of(std::int64_t cells) const {
  const auto share = [&](std::int64_t count) { return 1.0 * count / cells; };
  FluidShare result{.wall_cells = share(wall_cells), .listed_links = share(listed_links)};
  std::ranges::transform(by_granule, result.by_granule.begin(), share);
  return result;
}

FluidShare sample_fluid_share(const Problem& problem) {
  const io::Case& setup = problem.setup;
  if (setup.bodies.empty()) return {};
  const std::vector<PlacedBody> bodies = place_bodies(setup, setup.domain);
  const std::vector<comm::Box> patches = sampled_patches(setup.domain);
  std::vector<FluidCounts> counts(patches.size());
  parallel_for(std::ssize(patches), [&](std::int64_t index) {
    const comm::Box grown = patches[index].grown(setup.domain.dimensions);
    std::vector<std::int64_t> link_counts;
    const BlockBodies found =
        trace_bodies(bodies, setup.domain, problem.link_lattice(), patches[index], link_counts);
    SolidCells solid(grown);
    solid.add(grown, found.idle_cells(setup));
    counts[index].add_fluid(solid, patches[index]);
    counts[index].add_walls(setup, found);
  });
  FluidCounts all;
  std::int64_t cells = 0;
  for (std::size_t index = 0; index < patches.size(); ++index) {
    all.add(counts[index]);
    cells += patches[index].volume();
  }
  return all.share_of(cells);
}

}  // namespace lbm::solver
