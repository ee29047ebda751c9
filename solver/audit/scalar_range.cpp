#include "solver/audit/scalar_range.hpp"

#include <cmath>

#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

double as_held(const Problem& problem, std::size_t scalar, double value) {
  const codegen::ScalarPhysics& held = problem.physics.scalars[scalar];
  return (value - held.offset) / held.scale;
}

/// The lowest and highest values in each row of the block's fluid: a sample could miss a small
/// spot.
std::vector<double> extreme_values(const RunView& run, const io::Formula& formula) {
  if (formula.is_constant()) return {formula({})};
  const comm::Box& block = run.walls.block;
  const comm::Index3 size = block.extent();
  std::vector<double> values(2 * size[1] * size[2], NAN);
  parallel_for(size[1] * size[2], [&](std::int64_t row) {
    for (comm::Index3 cell = block.cell_at(row * size[0]); cell[0] < block.high[0]; ++cell[0]) {
      if (run.walls.is_solid(cell)) continue;
      const double value = formula.unchecked(run.setup().domain.centre_of(cell));
      if (!std::isfinite(value)) continue;
      values[2 * row] = std::fmin(values[2 * row], value);
      values[2 * row + 1] = std::fmax(values[2 * row + 1], value);
    }
  });
  std::erase_if(values, [](double value) { return std::isnan(value); });
  return values;
}

void admit_fluid(const RunView& run, std::size_t scalar, ScalarRange& range) {
  const io::Scalar& given = run.setup().scalars[scalar];
  for (const double value : extreme_values(run, given.initial))
    range.admit(as_held(run.problem, scalar, value));
  for (const double gain : extreme_values(run, given.source)) range.admit_gain(gain);
}

void admit_links(const RunView& run, std::size_t scalar, ScalarRange& range) {
  const codegen::Lattice& lattice = codegen::scalar_lattice(run.problem.physics.dimensions);
  for_each_link(run.walls, [&](const Link& link) {
    if (link.lattice != scalar + 1 || link.is_contact) return;
    if (run.walls.surfaces[link.surface].boundary.scalars[scalar].gives_value()) {
      // The uniform value that the rule leaves as it is.
      range.admit(link.value /
                  (lattice.weights[link.direction] * (1 - link.own - link.other - link.back)));
    } else {
      range.admit_gain(link.value);
    }
  });
}

void admit_bodies(const Problem& problem, std::size_t scalar, ScalarRange& range) {
  for (const io::Body& body : problem.setup.bodies) {
    if (!body.scalars.contains(scalar)) continue;
    const io::SolidScalar& solid = body.scalars.at(scalar);
    if (solid.source.is_constant() && solid.initial.is_constant()) {
      range.admit(as_held(problem, scalar, solid.initial({})));
      range.admit_gain(solid.source({}));
    } else {
      // Formulas are not followed into bodies.
      range.may_rise = range.may_fall = true;
    }
  }
  for (const io::Body& body : problem.setup.moving_bodies) {
    const io::ScalarCondition& condition = body.boundary.scalars[scalar];
    if (condition.gives_value()) range.admit(as_held(problem, scalar, condition.amount({})));
  }
}

}  // namespace

void ScalarRange::admit(double value) {
  given = {std::fmin(given.lowest, value), std::fmax(given.highest, value)};
}

void ScalarRange::admit_gain(double gain) {
  may_rise |= gain > 0;
  may_fall |= gain < 0;
}

ScalarRange allowed_range(const RunView& run, std::size_t scalar, ScalarRange own) {
  admit_bodies(run.problem, scalar, own);
  for (const RunView& level : run.levels()) {
    admit_links(level, scalar, own);
    admit_fluid(level, scalar, own);
  }
  return {.given = {-run.world.max(-own.given.lowest), run.world.max(own.given.highest)},
          .may_rise = run.world.any(own.may_rise),
          .may_fall = run.world.any(own.may_fall)};
}

}  // namespace lbm::solver
