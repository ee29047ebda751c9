#include "solver/grid/fluid_survey.hpp"

#include <cmath>
#include <mutex>

#include "solver/geometry/parallel.hpp"

namespace lbm::solver {

FluidSurvey::FluidSurvey(const Problem& problem, const comm::World& world)
    : world_(world), slab_(problem.bounds()) {
  const io::Case& setup = problem.setup;
  const int dimensions = setup.domain.dimensions;
  const std::int64_t layers = slab_.extent()[dimensions - 1];
  slab_.high[dimensions - 1] =
      slab_.low[dimensions - 1] + layers * (world.rank() + 1) / world.size();
  slab_.low[dimensions - 1] += layers * world.rank() / world.size();
  if (setup.bodies.empty() && !problem.cells) return;
  world.together([&] { solid_ = SolidCells(slab_.grown(dimensions)); });
  const std::vector<comm::Box> pieces = pieces_to_trace(setup, slab_);
  std::mutex mutex;
  const BodyFindings findings = voxelise(
      setup, problem.link_lattice(), pieces, world, [&](std::size_t piece, BlockBodies bodies) {
        solid_.add(pieces[piece].grown(dimensions), bodies.idle_cells(setup));
        std::erase_if(bodies.links, [&](const BodyLink& link) {
          return problem.cells && !problem.owns(pieces[piece].cell_at(link.cell));
        });
        const std::lock_guard lock(mutex);
        walls_.add_walls(setup, bodies);
      });
  if (problem.cells) {
    solid_.add_all_but(problem.cells->held, setup.domain);
  } else {
    judge_bodies(setup, findings);
  }
  walls_.wall_cells = world.sum(walls_.wall_cells);
  walls_.listed_links = world.sum(walls_.listed_links);
}

std::int64_t FluidSurvey::fluid_among(const comm::CellSet& cells) const {
  return world_.sum(solid_.count_fluid(cells, slab_));
}

std::vector<comm::WorkProfile> FluidSurvey::profiles(const std::vector<comm::Box>& boxes) const {
  std::vector<std::int64_t> starts{0};
  for (const comm::Box& box : boxes) {
    for (const std::int64_t planes : box.extent()) starts.push_back(starts.back() + planes);
  }
  std::vector<std::int64_t> work(starts.back());
  parallel_for(std::ssize(boxes), [&](std::int64_t index) {
    const auto plane = [&](int axis, std::int64_t at) -> std::int64_t& {
      return work[starts[3 * index + axis] + at - boxes[index].low[axis]];
    };
    const comm::Box own = comm::intersection(boxes[index], slab_);
    comm::for_each_piece(own, own.extent()[0], [&](const comm::Box& row) {
      std::int64_t in_row = 0;
      solid_.for_each_fluid(row.low, row.high[0], [&](std::int64_t x) {
        ++plane(0, x);
        ++in_row;
      });
      for (const int axis : {1, 2}) plane(axis, row.low[axis]) += in_row;
    });
  });
  world_.sum(work);
  std::vector<comm::WorkProfile> profiles(boxes.size());
  for (std::size_t i = 0; i + 1 < starts.size(); ++i)
    profiles[i / 3][i % 3].assign(work.begin() + starts[i], work.begin() + starts[i + 1]);
  return profiles;
}

std::vector<FluidCounts> FluidSurvey::counts(const comm::Decomposition& cut) const {
  std::vector<FluidCounts> blocks(cut.rank_count());
  parallel_for(cut.rank_count(), [&](std::int64_t rank) {
    blocks[rank].add_fluid(solid_, comm::intersection(cut.block(static_cast<int>(rank)), slab_));
  });
  std::vector<std::int64_t> held;
  for (const FluidCounts& block : blocks)
    held.insert(held.end(), block.by_granule.begin(), block.by_granule.end());
  world_.sum(held);
  std::int64_t fluid = 0;
  auto next = held.begin();
  for (FluidCounts& block : blocks) {
    for (std::int64_t& cells : block.by_granule) cells = *next++;
    fluid += block.by_granule[0];
  }
  for (FluidCounts& block : blocks) {
    const double part = 1.0 * block.by_granule[0] / std::max<std::int64_t>(fluid, 1);
    block.wall_cells = std::llround(part * walls_.wall_cells);
    block.listed_links = std::llround(part * walls_.listed_links);
  }
  return blocks;
}

}  // namespace lbm::solver
