#include "solver/verify/verify.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"
#include "solver/verify/reference_solver.hpp"

namespace lbm::solver {
namespace {

constexpr std::int64_t verified_steps = 100;

/// In the order of codegen::Precision. docs/verification.md has the errors measured under each.
constexpr std::array<double, 3> verify_limits{1e-12, 1e-5, 5e-4};

void require_room_for_reference(const Problem& problem, const Walls& walls,
                                const comm::World& world) {
  world.together([&] {
    const double needed =
        1e-9 * ReferenceSolver::bytes_per_cell(problem) * walls.block.volume() * world.node_size();
    const double present = 1e-9 * sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
    if (needed < 0.9 * present) return;
    throw InputError(fmt::format(
        "--verify needs {:.0f} GB of host memory for this grid, and the node has {:.0f} GB. Verify "
        "the case on a coarser grid, with --set domain.cells=[...].",
        needed, present));
  });
}

std::vector<double> squared_distances(Simulation& simulation, const ReferenceSolver& reference,
                                      const comm::Box& block) {
  std::vector<double> squares;
  squares.reserve(block.volume());
  comm::for_each_piece(block, std::int64_t{1} << 20, [&](const comm::Box& piece) {
    const std::vector<double> values = simulation.read_cells(piece);
    auto value = values.begin();
    comm::for_each_cell(piece, [&](const comm::Index3& cell) {
      double square = 0;
      for (const double expected : reference.observe(cell)) {
        const double difference = *value++ - expected;
        square += difference * difference;
      }
      squares.push_back(square);
    });
  });
  return squares;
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
  ReferenceSolver reference(problem, walls, world);
  // Feedback changes from step to step. Without it the device takes the steps as a run does.
  const bool in_lockstep = std::ranges::any_of(walls.surfaces, &Surface::has_feedback);
  std::vector<double> feedback(walls.surfaces.size() * feedbacks_per_surface(problem));
  for (std::int64_t step = 0; step < verified_steps; ++step) {
    if (in_lockstep) {
      feedback = simulation.feedback();
      simulation.advance(1);
    }
    reference.advance(feedback);
  }
  if (!in_lockstep) simulation.advance(verified_steps);

  std::vector<double> squares;
  world.together([&] { squares = squared_distances(simulation, reference, walls.block); });
  return {verified_steps, root_of_mean(squares, walls.fluid_cells, world),
          verify_limits.at(static_cast<std::size_t>(problem.setup.method.precision))};
}

}  // namespace lbm::solver
