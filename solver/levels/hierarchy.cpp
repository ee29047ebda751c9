#include "solver/levels/hierarchy.hpp"

#include <fmt/format.h>

#include <cmath>

#include "comm/failure.hpp"
#include "solver/grid/fluid_survey.hpp"
#include "solver/grid/packing.hpp"
#include "solver/levels/regions.hpp"

namespace lbm::solver {
namespace {

std::shared_ptr<const LevelCells> cells_of_level(const io::Domain& grid, comm::CellSet region,
                                                 const comm::CellSet& covered) {
  const auto cells = std::make_shared<LevelCells>();
  cells->owned = region - covered;
  cells->valid = grown_in(grid, cells->owned, 1) & region;
  cells->held = grown_in(grid, cells->owned, 2);
  cells->region = std::move(region);
  return cells;
}

/// The velocity of a unit stays, so all that is per step or per cell halves.
Problem next_finer(const Problem& coarse) {
  Problem fine = coarse;
  fine.setup.domain = coarse.setup.domain.at_level(coarse.level() + 1);
  fine.units.length /= 2;
  fine.units.time /= 2;
  fine.last_step *= 2;
  const auto halve = [](std::array<double, 3>& vector) {
    for (double& component : vector) component /= 2;
  };
  if (std::optional<codegen::FlowPhysics>& flow = fine.physics.flow) {
    flow->relaxation_time = 2 * flow->relaxation_time - 0.5;
    if (flow->shear_law) flow->shear_law = flow->shear_law->in_units(0.5, 0.5);
    halve(flow->acceleration);
    for (codegen::Sponge& sponge : flow->sponges)
      sponge = {sponge.face, 2 * sponge.thickness, sponge.strength / 2, sponge.memory / 2};
  }
  for (codegen::ScalarPhysics& scalar : fine.physics.scalars) {
    scalar.relaxation_time = 2 * scalar.relaxation_time - 0.5;
    scalar.source /= 2;
    halve(scalar.buoyancy);
  }
  return fine;
}

void drop_distant_sponges(Problem& level) {
  if (!level.physics.flow) return;
  std::erase_if(level.physics.flow->sponges, [&](const codegen::Sponge& sponge) {
    return level.cells->valid.part_in(sponge_layer(sponge, level.setup.domain.cells)).empty();
  });
}

bool meets_wall_face(const Problem& level) {
  const io::Case& setup = level.setup;
  const comm::Box& owned = level.cells->owned.bounds();
  for (int face = 0; face < 6 && !owned.empty(); ++face) {
    const bool touches = face % 2 == 0 ? owned.low[face / 2] == 0
                                       : owned.high[face / 2] == setup.domain.cells[face / 2];
    const auto is_wall = [](const io::Patch& patch) {
      return patch.boundary.type == io::Boundary::Type::wall;
    };
    if (touches && std::ranges::any_of(setup.faces[face], is_wall)) return true;
  }
  return false;
}

/// A level too small for the ranks gets a larger box.
LevelCensus cut_level(Problem& level, const comm::World& world) {
  const io::Domain& grid = level.setup.domain;
  const comm::Box domain{{}, grid.cells};
  comm::Box box = level.bounds();
  const FluidSurvey survey(level, world);
  const auto measure = [&](const std::vector<comm::Box>& boxes) { return survey.profiles(boxes); };
  for (std::int64_t growth = 1; !grid.decomposition; growth *= 2) {
    const auto cut =
        comm::bisect(grid.cells, grid.periodic, level.decomposition.rank_count(), measure, box);
    if (cut) level.decomposition = *cut;
    if (cut || (box == domain && grid.level == 0)) break;
    if (box == domain) {
      throw SharedFailure(level.setup.place_of("domain.cells") + ": too few for the ranks",
                          ExitStatus::bad_input);
    }
    box = comm::intersection(box.grown(grid.dimensions, growth), domain);
  }
  return {survey.fluid_among(level.cells->owned), survey.counts(level.decomposition),
          survey.meets_bodies() || meets_wall_face(level)};
}

/// Dense rows are faster, unless they hold much that is not needed.
codegen::LayoutKind layout_of_level(const Problem& level, const LevelCensus& census) {
  std::int64_t held = 0;
  for (const FluidCounts& block : census.blocks) held += block.by_granule[0];
  const std::int64_t box = level.cells->held.bounds().volume();
  const bool is_sparse = box >= 1 << 18 && 100 * held < 85 * box;
  return level.setup.method.layout.value_or(is_sparse || held == 0 ? codegen::LayoutKind::packed
                                                                   : codegen::LayoutKind::dense);
}

}  // namespace

std::vector<LevelCensus> add_levels(Problem& problem, EngineOptions& options,
                                    const comm::World& world) {
  world.together([&] {
    std::vector<comm::CellSet> covered = covered_cells(problem.setup);
    covered.emplace_back();
    std::vector<Problem> finer;
    for (std::size_t level = 1; level < covered.size(); ++level) {
      Problem fine = next_finer(finer.empty() ? problem : finer.back());
      fine.cells = cells_of_level(
          fine.setup.domain, covered[level - 1].children(fine.physics.dimensions), covered[level]);
      finer.push_back(std::move(fine));
    }
    problem.cells = cells_of_level(problem.setup.domain,
                                   comm::CellSet({{}, problem.setup.domain.cells}), covered[0]);
    problem.finer = std::move(finer);
  });
  options.finer.assign(problem.finer.size(), EngineOptions(options));
  std::vector<LevelCensus> census;
  for (int level = 0; level < problem.levels(); ++level) {
    drop_distant_sponges(problem.at_level(level));
    census.push_back(cut_level(problem.at_level(level), world));
    options.at_level(level).layout = layout_of_level(problem.at_level(level), census.back());
  }
  return census;
}

std::string levels_signature(const Problem& problem) {
  if (!problem.cells) return "";
  std::uint64_t hash = 0;
  for (int level = 0; level < problem.levels(); ++level) {
    const comm::CellSet& owned = problem.at_level(level).cells->owned;
    owned.for_each_run(owned.bounds(), [&](const comm::Box& run) {
      for (const std::int64_t number : {run.low[0], run.high[0], run.low[1], run.low[2]})
        hash = (hash + level + static_cast<std::uint64_t>(number) + 1) * 0x9e3779b97f4a7c15;
    });
  }
  return fmt::format("{} levels, {:016x}", problem.levels(), hash);
}

}  // namespace lbm::solver
