#include "solver/verify/verify.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"
#include "solver/verify/reference_levels.hpp"

namespace lbm::solver {
namespace {

constexpr std::int64_t verified_steps = 100;

/// In the order of codegen::Precision. docs/verification.md has the errors measured under each.
constexpr std::array<double, 3> verify_limits{1e-12, 1e-5, 5e-4};

void require_room_for_reference(const Problem& problem, const Walls& walls,
                                const comm::World& world) {
  world.together([&] {
    std::int64_t cells = 0;
    for (int level = 0; level < problem.levels(); ++level)
      cells += walls.at_level(level).block.volume();
    const double needed =
        1e-9 * ReferenceSolver::bytes_per_cell(problem) * cells * world.node_size();
    const double present = 1e-9 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (needed < 0.9 * present) return;
    throw InputError(fmt::format(
        "--verify needs {:.0f} GB of host memory for this grid, and the node has {:.0f} GB. Verify "
        "the case on a coarser grid, with --set domain.cells=[...].",
        needed, present));
  });
}

void add_squared_distances(const Level& level, const ReferenceSolver& reference,
                           std::vector<double>& squares) {
  comm::for_each_piece(level.block.box, std::int64_t{1} << 20, [&](const comm::Box& piece) {
    const std::vector<double> values = level.read_cells(piece);
    auto value = values.begin();
    comm::for_each_cell(piece, [&](const comm::Index3& cell) {
      double square = 0;
      for (const double expected : reference.observe(cell)) {
        const double difference = *value++ - expected;
        square += difference * difference;
      }
      if (level.problem.owns(cell)) squares.push_back(square);
    });
  });
}

/// The terms are summed as shares of the largest, which any ExactSum can hold.
double root_of_mean(const std::vector<double>& squares, std::int64_t count,
                    const comm::World& world) {
  double largest = 0;
  for (const double square : squares) {
    largest = std::isfinite(square) ? std::max(largest, square) : std::nan("");
    if (std::isnan(largest)) break;
  }
  largest = world.max(largest);
  if (!(largest > 0)) return largest;
  comm::ExactSum shares;
  for (const double square : squares) shares.add(square / largest);
  world.sum({&shares, 1});
  return std::sqrt(largest * (shares.value() / static_cast<double>(count)));
}

}  // namespace

Verification verify(const Problem& problem, const Walls& walls, const Device& device,
                    const EngineOptions& options, const comm::World& world) {
  require_room_for_reference(problem, walls, world);
  Simulation simulation(problem, walls, device, options, world);
  simulation.initialise();
  return verify(simulation, problem, walls, world);
}

Verification verify(Simulation& simulation, const Problem& problem, const Walls& walls,
                    const comm::World& world) {
  ReferenceLevels reference(problem, walls, world);
  const std::int64_t steps = std::max<std::int64_t>(2, verified_steps >> (problem.levels() - 1));
  // Feedback changes from step to step. Without it the device takes the steps as a run does.
  bool in_lockstep = false;
  std::int64_t cells = 0;
  for (int level = 0; level < problem.levels(); ++level) {
    in_lockstep =
        in_lockstep || std::ranges::any_of(walls.at_level(level).surfaces, &Surface::has_feedback);
    cells += walls.at_level(level).fluid_cells;
  }
  if (walls.conductors) cells += std::llround(std::ranges::max(walls.conductors->volumes));
  for (std::int64_t step = 0; step < steps; ++step) {
    ReferenceLevels::Feedbacks feedbacks(problem.levels());
    if (in_lockstep) {
      simulation.advance_watched([&](const Level& level) {
        feedbacks[level.problem.level()].push_back(level.links.feedback());
      });
    }
    reference.advance(std::move(feedbacks));
  }
  if (!in_lockstep) simulation.advance(steps);

  std::vector<double> squares;
  world.together([&] {
    for (int level = 0; level < problem.levels(); ++level)
      add_squared_distances(simulation.level(level), reference.level(level), squares);
  });
  return {steps, root_of_mean(squares, cells, world),
          verify_limits.at(static_cast<std::size_t>(problem.setup.method.precision))};
}

}  // namespace lbm::solver
