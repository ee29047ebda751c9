#include "solver/boundary/wall_carriage.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::solver {
namespace {

/// Carrying all of the scalar feeds ripples at the links that bring it in, and carrying none at the
/// others. Half feeds neither, so it is approached where diffusion is too weak to damp them.
double stable_share(const Problem& problem, const io::Boundary& wall, std::size_t scalar) {
  constexpr double stable_peclet = 40;
  const double peclet = std::min(wall.fastest, problem.drive.expected_speed) *
                        problem.units.length / problem.setup.scalars[scalar].diffusivity;
  return peclet <= stable_peclet ? 1 : (1 + stable_peclet / peclet) / 2;
}

}  // namespace

// A link between fluid cells carries with the velocity at its middle, so this one does too. A rigid
// motion then leaves every cell in balance.
double carried_by_wall(const Problem& problem, const io::Boundary& wall, const Crossing& crossing,
                       std::size_t scalar) {
  const codegen::Velocity& c = problem.link_lattice().velocities[crossing.direction];
  const int axis = c[0] != 0 ? 0 : c[1] != 0 ? 1 : 2;
  io::Vector3 middle = crossing.point;
  middle[axis] += (0.5 - crossing.fraction) * c[axis] * problem.units.length;
  double velocity = wall.velocity[axis].unchecked(middle);
  // A formula need only be finite on its surface.
  if (!std::isfinite(velocity)) velocity = wall.velocity[axis](crossing.point);
  if (velocity == 0) return 0;
  return -stable_share(problem, wall, scalar) * c[axis] * velocity / problem.units.velocity();
}

}  // namespace lbm::solver
