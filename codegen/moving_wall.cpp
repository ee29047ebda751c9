#include "codegen/moving_wall.hpp"

#include <cmath>
#include <utility>

namespace lbm::codegen {
namespace {

/// Beyond this cell Reynolds number the ramp would shrink to a step, and the force would jump.
constexpr double largest_reynolds = 10;

/// With the even and the odd relaxation times' product `magic`, a steady field v obeys
/// diffusivity v'' = lambda v on the grid, but for a term that acts as a resistance in series with
/// 1 / lambda (Ginzburg, Phys. Rev. E 77, 2008). The ramp's middle is put where a straight profile
/// then ends on the true surface, on average over its places between two cells.
WallRamp calibrated_ramp(double given_diffusivity, double speed, double magic, double sound_squared,
                         double core) {
  const double diffusivity = std::max(given_diffusivity, speed / largest_reynolds);
  const double least_resistance =
      diffusivity * (1 / core - 0.5) + magic * (1 - sound_squared) - 0.25;
  const double lead = (std::sqrt(1 + 4 * least_resistance) + 1) / 2;
  // At this gain a ramp one cell wide would put the wall right at every place. A higher one moves
  // the ramp inwards, which smooths the force and thins the layer in which the fluid is half held.
  const double exact_gain = diffusivity / (lead * lead);
  WallRamp ramp{.gain = std::clamp(0.3, 3 * exact_gain, 12 * exact_gain), .core = core};
  constexpr int places = 64;
  constexpr int cells = 6;
  for (int place = 0; place < places; ++place) {
    const double deepest = -WallRamp::half_width - 2 + (place + 0.5) / places;
    // In the core it decays by their ratio from cell to cell. Only that ratio counts.
    double behind = lead - 1;
    double value = lead;
    for (int cell = 0; cell < cells; ++cell) {
      const double depth =
          std::clamp(0.5 - (deepest + cell) / (2 * WallRamp::half_width), 0.0, 1.0);
      const double share = depth * depth * (3 - 2 * depth);
      const double resistance = share * least_resistance + diffusivity * (1 - share) / ramp.gain;
      behind =
          resistance * std::exchange(value, (2 * resistance + share) * value - resistance * behind);
    }
    ramp.middle -= (deepest + cells - value / (value - behind)) / places;
  }
  ramp.middle = std::min(ramp.middle, DistanceFormat::reach - WallRamp::half_width - 0.1);
  return ramp;
}

}  // namespace

// A core above 1 overshoots, and lets a quarter as much through a thin blade.
WallRamp ramp_of_flow(const FlowPhysics& flow) {
  const double even = std::max(flow.relaxation_time - 0.5, 3 * flow.speed / largest_reynolds);
  return calibrated_ramp(flow.viscosity(), flow.speed, flow.magic_at(even), 1.0 / 3, 1.6);
}

WallRamp ramp_of_scalar(const Physics& physics, const ScalarPhysics& scalar) {
  return calibrated_ramp(diffusivity_of(scalar, physics.dimensions), physics.flow->speed,
                         scalar_magic, scalar_lattice(physics.dimensions).sound_speed_squared, 1);
}

double drag_reach(const Physics& physics) {
  double reach = std::max(ramp_of_flow(*physics.flow).middle + WallRamp::half_width,
                          0.5 + (physics.has_free_bodies() ? ContactConstants::film : 0));
  for (const ScalarPhysics& scalar : physics.scalars)
    reach = std::max(reach, ramp_of_scalar(physics, scalar).middle + WallRamp::half_width);
  return reach;
}

}  // namespace lbm::codegen
