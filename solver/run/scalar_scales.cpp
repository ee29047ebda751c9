#include "solver/run/scalar_scales.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "codegen/kernel/state_format.hpp"
#include "solver/boundary/scalar_rules.hpp"
#include "solver/geometry/parallel.hpp"
#include "solver/setup/scalar_range.hpp"

namespace lbm::solver {
namespace {

/// The scalar that a link's rule is for; negative for the flow.
int scalar_of_link(const Problem& problem, const Link& link) {
  return link.lattice - (problem.physics.flow ? 1 : 0);
}

/// The largest distance from `level` over the block's fluid cells.
double farthest_in_fluid(const io::Formula& formula, double level, const io::Domain& domain,
                         const Walls& walls) {
  if (formula.is_constant()) return std::abs(formula({}) - level);
  const comm::Index3 size = walls.block.extent();
  std::vector<double> rows(size[1] * size[2]);
  parallel_for(std::ssize(rows), [&](std::int64_t row) {
    double farthest = 0;
    comm::Index3 cell = walls.block.cell_at(row * size[0]);
    for (; cell[0] < walls.block.high[0]; ++cell[0]) {
      if (walls.is_solid(cell)) continue;
      const double distance = std::abs(formula.unchecked(domain.centre_of(cell)) - level);
      if (std::isfinite(distance)) farthest = std::max(farthest, distance);
    }
    rows[row] = farthest;
  });
  return std::ranges::max(rows);
}

/// For each scalar, as estimate_spread but from all that the block holds.
std::vector<double> spreads_in_block(const Problem& problem, const Walls& walls) {
  const io::Case& setup = problem.setup;
  const codegen::Lattice& lattice = codegen::scalar_lattice(problem.physics.dimensions);
  std::vector<ScalarGains> gains;
  std::vector<double> spreads;
  for (std::size_t scalar = 0; scalar < setup.scalars.size(); ++scalar) {
    const io::Scalar& given = setup.scalars[scalar];
    gains.push_back(gains_of(setup, scalar));
    spreads.push_back(
        std::max(farthest_in_fluid(given.initial, problem.physics.scalars[scalar].offset,
                                   setup.domain, walls),
                 farthest_in_fluid(given.source, 0, setup.domain, walls) * gains.back().of_source));
  }
  for (std::size_t scalar = 0; scalar < spreads.size(); ++scalar)
    spreads[scalar] = std::max(
        spreads[scalar], spread_in_bodies(setup, scalar, problem.physics.scalars[scalar].offset));
  for_each_link(walls, [&](const Link& link) {
    const int scalar = scalar_of_link(problem, link);
    if (scalar < 0 || link.value == 0) return;
    const io::ScalarCondition::Kind kind =
        walls.surfaces[link.surface].boundary.scalars[scalar].kind;
    const double gain =
        kind == io::ScalarCondition::Kind::flux
            ? problem.units.velocity() * gains[scalar].of_flux *
                  capacity_of(setup, link.medium, scalar)
            : 1 / (lattice.weights[link.direction] * (kind == io::ScalarCondition::Kind::value
                                                          ? 2
                                                          : 1 - link.own - link.other - link.back));
    spreads[scalar] = std::max(spreads[scalar],
                               std::abs(link.value) * problem.physics.scalars[scalar].scale * gain);
  });
  return spreads;
}

std::vector<double> fitting_scales(const Problem& problem, const Walls& walls,
                                   const comm::World& world) {
  std::vector<double> spreads(problem.physics.scalars.size());
  world.together([&] {
    for (int level = 0; level < problem.levels(); ++level) {
      std::ranges::transform(spreads,
                             spreads_in_block(problem.at_level(level), walls.at_level(level)),
                             spreads.begin(), std::ranges::max);
    }
  });
  std::vector<double> scales;
  for (std::size_t scalar = 0; scalar < spreads.size(); ++scalar) {
    const double spread = world.max(spreads[scalar]);
    const double scale = problem.physics.scalars[scalar].scale;
    const bool is_off = std::isnormal(spread) && (spread > 4 * scale || spread < scale / 16);
    scales.push_back(is_off ? std::exp2(std::ceil(std::log2(spread))) : scale);
  }
  return scales;
}

std::vector<double> saved_scales(const Problem& problem, const io::Snapshot& snapshot) {
  const double half_unit =
      codegen::make_state_format(problem.physics, codegen::Storage::populations,
                                 codegen::Precision::f16)
          .components.back()
          .unit;
  std::vector<double> scales;
  for (const codegen::ScalarPhysics& held : problem.physics.scalars) {
    const io::Array* saved = snapshot.find_on_any_level(fmt::format("scalars/{}", scales.size()));
    const bool is_half = saved != nullptr && saved->spec.type == io::NumberType::float16;
    scales.push_back(saved == nullptr ? held.scale
                                      : saved->spec.scales.at(0) / (is_half ? half_unit : 1));
  }
  return scales;
}

void rescale_level(Problem& problem, Walls& walls, const std::vector<double>& scales) {
  std::vector<codegen::ScalarPhysics>& scalars = problem.physics.scalars;
  // Both scales are powers of two, so nothing is rounded.
  for_each_link(walls, [&](Link& link) {
    const int scalar = scalar_of_link(problem, link);
    if (scalar >= 0) link.value *= scalars[scalar].scale / scales[scalar];
  });
  for (std::size_t scalar = 0; scalar < scalars.size(); ++scalar) {
    codegen::ScalarPhysics& held = scalars[scalar];
    const double factor = held.scale / scales[scalar];
    held.scale = scales[scalar];
    held.source *= factor;
    held.neutral *= factor;
    for (double& component : held.buoyancy) component /= factor;
  }
}

}  // namespace

void fit_scalar_scales(Problem& problem, Walls& walls, const io::Snapshot* resumed,
                       const comm::World& world) {
  if (problem.physics.scalars.empty()) return;
  const std::vector<double> scales =
      resumed != nullptr ? saved_scales(problem, *resumed) : fitting_scales(problem, walls, world);
  for (int level = 0; level < problem.levels(); ++level)
    rescale_level(problem.at_level(level), walls.at_level(level), scales);
}

}  // namespace lbm::solver
