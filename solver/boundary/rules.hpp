#pragma once

#include "solver/boundary/walls.hpp"

namespace lbm::solver {

/// Where and how a link meets a surface.
struct Crossing {
  std::int64_t cell = 0;
  int direction = 0;  ///< In the link lattice.
  int surface = 0;
  std::optional<int> opening;  ///< An open patch that it also crosses, at an edge of the domain.
  double fraction = 0.5;
  io::Vector3 point{};               ///< Where the surface's formulas are evaluated.
  io::Vector3 normal{};              ///< Into the fluid.
  const Crossing* behind = nullptr;  ///< That of the opposite link, if it is cut too.

  /// For a slip or an open surface: the fluid cell that stands in for the one beyond it, as the
  /// link's step along the surface, and the axes along which slip faces reflect the link.
  comm::Offset along_surface{};
  std::array<bool, 3> mirrored{};
};

/// Appends the link's rule for the flow and for each scalar. Plain bounce-back gets one only on a
/// body, whose force is summed over its links.
void add_rules(const Problem& problem, const std::vector<Surface>& surfaces,
               const Crossing& crossing, std::vector<Link>& links,
               std::vector<ContactEnd>& contacts);

void interpolate_upwind(Link& link, const Crossing& crossing, bool can_look_behind, double sign);

/// For a surface that has a fitted pressure.
FittedLink fitted_link(const Problem& problem, const Surface& surface, const Crossing& crossing);

}  // namespace lbm::solver
