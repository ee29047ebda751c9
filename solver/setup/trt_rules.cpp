#include "solver/setup/trt_rules.hpp"

#include <algorithm>
#include <cmath>

namespace lbm::solver {
namespace {

/// Whether inertia plays no part within a cell.
bool creeps(const Problem& problem) {
  const Drive& drive = problem.drive;
  if (drive.expected_speed > 0)
    return problem.cell_reynolds() <= creeping_limit(problem.setup) * (1 + 1e-9);
  // Pores are far narrower than the domain, so the estimate below would be far too high for them.
  const io::Case& setup = problem.setup;
  if (!setup.bodies.empty() && problem.physics.flow->relaxation_time >= 0.53) return true;
  double speed = 0.1 * problem.units.velocity();
  const double push =
      drive.acceleration + drive.pressure_difference / (setup.fluid->density * drive.length);
  if (push > 0 && drive.friction > 0) speed = std::min(speed, 1.5 * push / drive.friction);
  return speed * problem.units.length <= setup.fluid->viscosity;
}

/// Whether an inlet's velocity changes across it, or ends within its face.
bool has_sheared_inlet(const io::Case& setup) {
  const auto is_inlet = [](const io::Boundary& boundary) {
    return boundary.type == io::Boundary::Type::velocity;
  };
  for (const io::Face& face : setup.faces) {
    for (const io::Patch& patch : face) {
      if (!is_inlet(patch.boundary)) continue;
      if (face.size() > 1 ||
          !std::ranges::all_of(patch.boundary.velocity, &io::Formula::is_constant))
        return true;
    }
  }
  return std::ranges::any_of(setup.openings, is_inlet, &io::Opening::boundary) ||
         std::ranges::any_of(setup.bodies, is_inlet, &io::Body::boundary);
}

/// 3/16 is the most accurate in pores, and the most stable under a lid. But it hardly relaxes the
/// odd moments, which an inlet or a moving body feeds once it times the square of the cell Reynolds
/// number is above about 8. Shear on an inlet bends the flow there in proportion to both, so it
/// needs less still: down to the ratio of 16 between the two rates at the usual time step.
double stable_magic(const Problem& problem) {
  const Drive& drive = problem.drive;
  const bool is_fed = drive.has_inlet || drive.has_outlet || !problem.setup.moving_bodies.empty() ||
                      (has_sliding_body(problem.setup) && !drive.has_sliding_face);
  if (!is_fed) return codegen::creeping_magic;
  // With no speed known, 0.1 cells a step stands in.
  const double reynolds = problem.cell_reynolds() > 0
                              ? problem.cell_reynolds()
                              : 0.3 / (problem.physics.flow->relaxation_time - 0.5);
  const double squared = reynolds * reynolds;
  const double fading = codegen::creeping_magic * std::pow(3 / reynolds, 4);
  return std::min(codegen::creeping_magic, has_sheared_inlet(problem.setup)
                                               ? std::max(fading, 0.36 / squared)
                                               : 4 / squared);
}

}  // namespace

// Only 3/16 with the central rule makes a flow independent of the relaxation time, but that rule
// leaves oscillations from cell to cell undamped.
void choose_trt_rules(Problem& problem, const Inheritance& inherited) {
  codegen::FlowPhysics& flow = *problem.physics.flow;
  if (!codegen::has_two_rates(flow.collision)) return;
  const double even = flow.relaxation_time - 0.5;
  // With slow odd moments an outlet returns slanted sound stronger, unless viscosity damps it.
  const bool echoes = problem.drive.has_outlet && even < 0.01 &&
                      even * problem.drive.length / problem.units.length < 0.1;
  const bool is_creeping = !echoes && creeps(problem);
  const double magic = is_creeping ? codegen::creeping_magic : stable_magic(problem);
  flow.magic = problem.setup.method.magic.value_or(
      inherited.magic.value_or(echoes ? std::min(magic, 3 * even) : magic));
  problem.has_central_walls = inherited.has_central_walls.value_or(is_creeping);
}

}  // namespace lbm::solver
