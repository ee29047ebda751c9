// Finds the regions of fluid whose prescribed flows do not balance and that have no outlet.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "comm/records.hpp"
#include "solver/boundary/checks/wall_checks.hpp"
#include "solver/boundary/fluid_regions.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

/// Of the flow through a region. The grid leaves about this much between two equal profiles.
constexpr double tolerated_imbalance = 0.02;

bool is_inlet(const Surface& surface) {
  return surface.boundary.type == io::Boundary::Type::velocity;
}

bool is_outlet(const Surface& surface) { return surface.boundary.is_open() && !is_inlet(surface); }

/// What one surface brings to one region in a step, before its time factor.
struct Supply {
  std::int64_t region = 0;
  std::int64_t surface = 0;
  std::int64_t first_cell = INT64_MAX;  ///< In the whole grid's order.
  comm::ExactSum net;
  comm::ExactSum gross;  ///< Of the links' sizes.
};

/// An interpolating rule scales the prescribed flow by the weight of what leaves along the link.
double prescribed_flow(const Link& link) {
  const double leaving = link.own + link.other;
  return leaving > 0 ? link.value / leaving : link.value;
}

std::map<std::int64_t, std::vector<Supply>> supplies_by_region(const Problem& problem,
                                                               const Walls& walls,
                                                               const FluidRegions& regions,
                                                               const comm::World& world) {
  const comm::Box all{{}, problem.setup.domain.cells};
  std::map<std::array<std::int64_t, 2>, Supply> own;
  for (const Link& link : walls.links) {
    const Surface& surface = walls.surfaces[link.surface];
    const bool moves_fluid = surface.face && link.value != 0;
    if (link.lattice != 0 || !(surface.boundary.is_open() || moves_fluid)) continue;
    const std::int64_t region = regions.region_of(link.cell);
    Supply& supply =
        own.try_emplace({region, link.surface}, Supply{region, link.surface}).first->second;
    supply.first_cell = std::min(supply.first_cell, all.index_of(walls.block.cell_at(link.cell)));
    if (is_outlet(surface)) continue;
    supply.net.add(prescribed_flow(link));
    supply.gross.add(std::abs(prescribed_flow(link)));
  }
  std::vector<Supply> parts;
  parts.reserve(own.size());
  for (const auto& entry : own) parts.push_back(entry.second);
  parts = comm::gather_records(parts, world);
  std::ranges::sort(parts, {}, &Supply::surface);

  std::map<std::int64_t, std::vector<Supply>> by_region;
  for (const Supply& part : parts) {
    std::vector<Supply>& known = by_region[part.region];
    if (known.empty() || known.back().surface != part.surface) {
      known.push_back({part.region, part.surface});
    }
    known.back().first_cell = std::min(known.back().first_cell, part.first_cell);
    known.back().net += part.net;
    known.back().gross += part.gross;
  }
  return by_region;
}

struct Pocket {
  double excess = 0;  ///< The net inflow, at the time when it is largest in size.
  Supply inlet;       ///< The one that brings most.
};

std::optional<Pocket> as_pocket(const Problem& problem, const Walls& walls,
                                const std::vector<Supply>& supplies) {
  const auto surface_of = [&](const Supply& supply) -> auto& {
    return walls.surfaces[supply.surface];
  };
  if (std::ranges::any_of(supplies, is_outlet, surface_of)) return std::nullopt;
  Pocket pocket{0, std::ranges::max(supplies, {}, [&](const Supply& supply) {
                  return std::pair(is_inlet(surface_of(supply)), std::abs(supply.net.value()));
                })};
  if (!is_inlet(surface_of(pocket.inlet))) return std::nullopt;

  double through = 0;
  for (int sample = 0; sample < 64; ++sample) {
    // Steps of the golden ratio fall in with no period.
    const double share = std::fmod(sample * 0.6180339887, 1.0);
    const double step = std::floor(share * static_cast<double>(problem.last_step)) + 0.5;
    double net = 0;
    double gross = 0;
    for (const Supply& supply : supplies) {
      const double factor = surface_of(supply).boundary.time_factor(step * problem.units.time);
      net += factor * supply.net.value();
      gross += std::abs(factor) * supply.gross.value();
    }
    if (std::abs(net) > std::abs(pocket.excess)) pocket.excess = net;
    through = std::max(through, gross / 2);
  }
  if (std::abs(pocket.excess) <= tolerated_imbalance * through) return std::nullopt;
  return pocket;
}

}  // namespace

std::optional<std::string> pocket_warning(const Problem& problem, const Walls& walls,
                                          const comm::World& world) {
  const io::Case& setup = problem.setup;
  if (std::ranges::none_of(walls.surfaces, is_inlet)) return std::nullopt;
  if (setup.bodies.empty() && std::ranges::any_of(walls.surfaces, is_outlet)) return std::nullopt;

  const FluidRegions regions(problem, walls, world);
  const auto by_region = supplies_by_region(problem, walls, regions, world);
  std::vector<Pocket> pockets;
  world.together([&] {
    for (const auto& entry : by_region) {
      if (const auto pocket = as_pocket(problem, walls, entry.second)) pockets.push_back(*pocket);
    }
  });
  if (pockets.empty()) return std::nullopt;

  const Pocket worst = std::ranges::max(pockets, {}, [](const Pocket& pocket) {
    return std::pair(std::abs(pocket.excess), -pocket.inlet.first_cell);
  });
  const auto [cells, bounds] = regions.extent_of(worst.inlet.region, world);
  const io::Domain& domain = setup.domain;
  const auto corner_text = [&](const comm::Index3& corner) {
    return position_text(domain, stepped(domain.origin, domain.spacing, vector_of(corner)));
  };
  return fmt::format(
      "{}: the inlet {} a pocket of {} fluid cells, from {} to {}, that has no path to an "
      "outlet{}. "
      "A flow rate of {:.3g} is not made up for, so the density there will drift. Give the pocket "
      "a pressure opening or make it solid, keep the inlet off it with a patch, or drive the flow "
      "by pressure.",
      setup.place_of(io::boundary_paths(setup).at(worst.inlet.surface)),
      worst.excess > 0 ? "feeds" : "drains", cells, corner_text(bounds.low),
      corner_text(bounds.high),
      pockets.size() > 1 ? fmt::format(" (the worst of {} such pockets)", pockets.size()) : "",
      std::abs(worst.excess) * problem.units.flow_rate());
}

}  // namespace lbm::solver
