#pragma once

#include "comm/relay.hpp"
#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// How the cells at a fitted pressure see the flow around them. Nothing in it depends on the cuts
/// but the slots.
struct PressurePlan {
  /// A cell's weights in the fit. With a and b along the tangents, the speed along the normal has
  /// the derivatives a, b, aa, ab and bb, and then a value. The density has one along the normal.
  struct Tap {
    std::array<double, 6> speed{};
    double density = 0;
  };

  struct Cell {
    std::size_t end_link = 0;  ///< Among Walls::fitted. Its links meet one surface, at one angle.
    io::Vector3 normal{};
    double density_weight = 0;  ///< The sum of its taps'.
  };

  int taps_per_cell = 0;  ///< The first is the cell itself.
  std::vector<Cell> cells;
  std::vector<Tap> taps;
  std::vector<std::uint32_t> slots;  ///< For each tap.
  comm::Relay samples;

  /// For each surface, the sum over all ranks of what its links gain from a unit of density.
  std::vector<double> gains;
  std::vector<int> first_ranks;    ///< For each surface, the lowest that has a link; -1 for none.
  bool shares_windkessel = false;  ///< Some Windkessel has links on several ranks.
};

/// What a link gains from a unit of density on its surface.
double pressure_gain(const Problem& problem, const FittedLink& link,
                     const PressurePlan::Cell& cell);

/// Collective.
PressurePlan plan_pressures(const Problem& problem, const Walls& walls, const comm::World& world);

}  // namespace lbm::solver
