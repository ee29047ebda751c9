#include "solver/setup/scalar_range.hpp"

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"

namespace lbm::solver {
namespace {

std::vector<io::Vector3> coarse_sample(const io::Domain& domain) {
  constexpr std::int64_t per_side = 33;
  comm::Box samples;
  for (int axis = 0; axis < 3; ++axis) samples.high[axis] = std::min(per_side, domain.cells[axis]);
  std::vector<io::Vector3> points;
  comm::for_each_cell(samples, [&](comm::Index3 cell) {
    for (int axis = 0; axis < 3; ++axis) {
      cell[axis] = (2 * cell[axis] + 1) * domain.cells[axis] / (2 * samples.high[axis]);
    }
    points.push_back(domain.centre_of(cell));
  });
  return points;
}

// A formula need only be finite where it applies, which a sample point may not be.
std::vector<double> values_at(const io::Formula& formula, const std::vector<io::Vector3>& points) {
  if (formula.is_constant()) return {formula({})};
  std::vector<double> values;
  for (const io::Vector3& point : points) {
    try {
      values.push_back(formula(point));
    } catch (const InputError&) {
      continue;
    }
  }
  return values;
}

}  // namespace

ScalarGains gains_of(const io::Case& setup, std::size_t scalar) {
  // What is put in stays about as long as diffusion or the flow takes to carry it away.
  const io::Domain& domain = setup.domain;
  const double length =
      *std::min_element(domain.size.begin(), domain.size.begin() + domain.dimensions);
  double residence = length * length / (8 * setup.scalars[scalar].diffusivity);
  if (setup.method.max_velocity)
    residence = std::min(residence, 10 * length / *setup.method.max_velocity);
  return {residence, 8 * residence / length};
}

ScalarRange estimate_range(const io::Case& setup, std::size_t scalar) {
  const io::Domain& domain = setup.domain;
  const io::Scalar& given = setup.scalars[scalar];
  const std::vector<io::Vector3> points = coarse_sample(domain);

  std::vector<double> initial = values_at(given.initial, points);
  std::sort(initial.begin(), initial.end());
  ScalarRange range{initial.empty() ? 0 : initial[initial.size() / 2], 0};
  const auto widen = [&](const std::vector<double>& values, double from, double gain) {
    for (const double value : values)
      range.spread = std::max(range.spread, std::abs(value - from) * gain);
  };
  widen(initial, range.typical, 1);

  const ScalarGains gains = gains_of(setup, scalar);
  widen(values_at(given.source, points), 0, gains.of_source);

  const auto widen_by = [&](const io::Boundary& boundary, const std::vector<io::Vector3>& where) {
    const io::ScalarCondition& condition = boundary.scalars[scalar];
    if (condition.kind == io::ScalarCondition::Kind::value)
      widen(values_at(condition.amount, where), range.typical, 1);
    if (condition.kind == io::ScalarCondition::Kind::flux)
      widen(values_at(condition.amount, where), 0, gains.of_flux);
  };
  for (int face = 0; face < 2 * domain.dimensions; ++face) {
    const int axis = face / 2;
    std::vector<io::Vector3> on_face = points;
    for (io::Vector3& point : on_face)
      point[axis] = domain.origin[axis] + face % 2 * domain.size[axis];
    for (const io::Patch& patch : setup.faces[face]) widen_by(patch.boundary, on_face);
  }
  for (const io::Body& body : setup.bodies) widen_by(body.boundary, points);

  // The far tail of a spot is no measure of it, and dividing by that could overflow.
  if (range.spread < 1e-200) range.spread = 1;
  return range;
}

}  // namespace lbm::solver
