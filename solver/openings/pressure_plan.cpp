#include "solver/openings/pressure_plan.hpp"

#include <bitset>

#include "solver/geometry/parallel.hpp"
#include "solver/near_wall/least_squares.hpp"
#include "solver/near_wall/wish_list.hpp"

namespace lbm::solver {
namespace {

constexpr int tap_reach = 3;

struct TappedCell {
  comm::Index3 cell{};
  comm::Index3 offset{};
};

/// The nearest that a walk reaches. Between a level's two steps, its ghosts may not be valid.
std::vector<TappedCell> nearest_cells(const Problem& problem, const NearbyWalls& nearby,
                                      const comm::Index3& start, std::size_t count) {
  constexpr comm::Box cube = comm::box_at({}).grown(3, tap_reach);
  const auto squared = [](const TappedCell& tap) {
    return inner(vector_of(tap.offset), vector_of(tap.offset));
  };
  std::bitset<cube.volume()> is_taken;
  is_taken[cube.index_of({})] = true;
  std::vector<TappedCell> cells{{start}};
  for (std::size_t i = 0; i < std::min(count, cells.size()); ++i) {
    std::swap(cells[i], *std::ranges::min_element(std::span(cells).subspan(i), {}, squared));
    for (int side = 0; side < 2 * problem.physics.dimensions; ++side) {
      const comm::Index3 offset = comm::moved(cells[i].offset, comm::step_towards(side));
      if (!cube.contains(offset) || is_taken[cube.index_of(offset)]) continue;
      const auto cell = nearby.neighbour(cells[i].cell, comm::step_towards(side));
      if (!cell || (problem.cells && !problem.cells->valid.contains(*cell))) continue;
      is_taken[cube.index_of(offset)] = true;
      cells.push_back({*cell, offset});
    }
  }
  cells.resize(std::min(count, cells.size()));
  return cells;
}

/// The speed is taken to be the same along the normal, and the density across it.
void fit_cells(std::span<const TappedCell> cells, double own_depth, PressurePlan::Cell& fitted,
               std::span<PressurePlan::Tap> taps) {
  const std::array tangents = tangents_of(fitted.normal);
  const auto terms_of = [&](const TappedCell& tap) {
    const double a = inner(vector_of(tap.offset), tangents[0]);
    const double b = inner(vector_of(tap.offset), tangents[1]);
    return std::array{a, b, a * a / 2, a * b, b * b / 2, 1.0};
  };
  const auto depth_of = [&](const TappedCell& tap) {
    return own_depth + inner(vector_of(tap.offset), fitted.normal);
  };
  NormalEquations<6> equations;
  // In a gap too narrow to show a slope or a curvature, this leaves them out.
  for (int k = 0; k < 5; ++k) equations.matrix[k][k] = 1e-2;
  double depths = 1e-2;
  for (const TappedCell& tap : cells) {
    equations.add(1, terms_of(tap));
    depths += depth_of(tap) * depth_of(tap);
  }
  for (std::size_t i = 0; i < cells.size(); ++i) {
    taps[i].speed = equations.solved(terms_of(cells[i]));
    fitted.density_weight += taps[i].density = depth_of(cells[i]) / depths;
  }
}

std::vector<PressurePlan::Cell> group_links(const std::vector<FittedLink>& links) {
  std::vector<PressurePlan::Cell> cells;
  for (std::size_t first = 0, end = 0; first < links.size(); first = end) {
    io::Vector3 normals{};
    for (; end < links.size() && links[end].cell == links[first].cell &&
           links[end].surface == links[first].surface &&
           inner(links[end].normal, links[first].normal) > 0.9;
         ++end)
      normals = stepped(normals, 1, links[end].normal);
    cells.push_back({end, unit_vector(normals)});
  }
  return cells;
}

void add_taps(const Problem& problem, const Walls& walls, const NearbyWalls& nearby,
              WishList& wishes, PressurePlan& plan) {
  const std::size_t count = plan.taps_per_cell;
  plan.taps.resize(count * plan.cells.size());
  std::vector<comm::Index3> tapped(plan.taps.size());
  parallel_for(std::ssize(plan.cells), [&](std::int64_t i) {
    const FittedLink& link = walls.fitted[plan.cells[i].end_link - 1];
    const io::Vector3 c = vector_of(problem.link_lattice().velocities[link.direction]);
    const std::vector<TappedCell> cells =
        nearest_cells(problem, nearby, walls.block.cell_at(link.cell), count);
    fit_cells(cells, link.depth - inner(c, link.normal) / 2, plan.cells[i],
              std::span(plan.taps).subspan(i * count, count));
    for (std::size_t tap = 0; tap < count; ++tap)
      tapped[i * count + tap] = cells[tap < cells.size() ? tap : 0].cell;
  });
  for (const comm::Index3& cell : tapped) plan.slots.push_back(wishes.add(cell));
}

void sum_gains(const Problem& problem, const Walls& walls, const comm::World& world,
               PressurePlan& plan) {
  std::vector<comm::ExactSum> sums(walls.surfaces.size());
  std::vector<bool> is_met(sums.size());
  std::size_t link = 0;
  for (const PressurePlan::Cell& cell : plan.cells) {
    for (; link < cell.end_link; ++link) {
      sums[walls.fitted[link].surface].add(pressure_gain(problem, walls.fitted[link], cell));
      is_met[walls.fitted[link].surface] = true;
    }
  }
  world.sum(sums);
  for (std::size_t surface = 0; surface < sums.size(); ++surface) {
    plan.gains.push_back(sums[surface].value());
    plan.first_ranks.push_back(-1);
    if (!walls.surfaces[surface].boundary.windkessel || plan.gains.back() == 0) continue;
    plan.first_ranks.back() =
        static_cast<int>(world.min(is_met[surface] ? world.rank() : world.size()));
    plan.shares_windkessel |= world.sum(is_met[surface] ? 1 : 0) > 1;
  }
}

}  // namespace

double pressure_gain(const Problem& problem, const FittedLink& link,
                     const PressurePlan::Cell& cell) {
  return 2 * problem.link_lattice().weights[link.direction] *
         (1 - link.depth * cell.density_weight);
}

PressurePlan plan_pressures(const Problem& problem, const Walls& walls, const comm::World& world) {
  if (!problem.physics.has_fitted_pressure()) return {};
  PressurePlan plan{.taps_per_cell = codegen::PressureConstants::taps(problem.physics.dimensions),
                    .cells = group_links(walls.fitted)};
  const NearbyWalls nearby(problem, walls, tap_reach + 1, world);
  WishList wishes(problem);
  world.together([&] { add_taps(problem, walls, nearby, wishes, plan); });
  plan.samples = wishes.relay(world);
  find_slots(plan.samples, plan.slots);
  sum_gains(problem, walls, world, plan);
  return plan;
}

}  // namespace lbm::solver
