#include "solver/setup/scalar_range.hpp"

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"

namespace lbm::solver {
namespace {

using Kind = io::ScalarCondition::Kind;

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

/// The sampled extremes of the values, or of the fluxes, that the chosen boundaries give a scalar.
std::vector<double> boundary_amounts(const io::Case& setup, std::size_t scalar, Kind kind,
                                     bool (*is_chosen)(const io::Boundary&)) {
  const io::Domain& domain = setup.domain;
  const std::vector<io::Vector3> points = coarse_sample(domain);
  std::vector<double> amounts;
  const auto add = [&](const io::Boundary& boundary, const std::vector<io::Vector3>& where) {
    const io::ScalarCondition& condition = boundary.scalars[scalar];
    if ((condition.gives_value() ? Kind::value : condition.kind) != kind || !is_chosen(boundary))
      return;
    const std::vector<double> values = values_at(condition.amount, where);
    if (values.empty()) return;
    const auto [lowest, highest] = std::ranges::minmax(values);
    amounts.insert(amounts.end(), {lowest, highest});
  };
  for (int face = 0; face < 2 * domain.dimensions; ++face) {
    const int axis = face / 2;
    std::vector<io::Vector3> on_face = points;
    for (io::Vector3& point : on_face)
      point[axis] = domain.origin[axis] + face % 2 * domain.size[axis];
    for (const io::Patch& patch : setup.faces[face]) add(patch.boundary, on_face);
  }
  for (const io::Opening& opening : setup.openings) {
    std::vector<io::Vector3> on_end{opening.end->centre};
    for (const io::DuctEnd::Segment& side : opening.end->outline) on_end.push_back(side[0]);
    add(opening.boundary, on_end);
  }
  for (const io::Body& body : setup.bodies) add(body.boundary, points);
  for (const io::Body& body : setup.moving_bodies) add(body.boundary, points);
  return amounts;
}

bool any_boundary(const io::Boundary& /*boundary*/) { return true; }
bool is_opening(const io::Boundary& boundary) { return boundary.is_open(); }
bool is_inlet(const io::Boundary& boundary) {
  return boundary.type == io::Boundary::Type::velocity;
}

}  // namespace

double typical_initial_value(const io::Case& setup, std::size_t scalar) {
  std::vector<double> values =
      values_at(setup.scalars[scalar].initial, coarse_sample(setup.domain));
  std::sort(values.begin(), values.end());
  return values.empty() ? 0 : values[values.size() / 2];
}

double settling_value(const io::Case& setup, std::size_t scalar) {
  const double initial = typical_initial_value(setup, scalar);
  if (!setup.fluid) return initial;
  std::vector<double> fixed = boundary_amounts(setup, scalar, Kind::value, is_inlet);
  if (fixed.empty()) {
    // An opening with no value lets in more of what is there, whatever the walls hold.
    const bool is_open = std::ranges::any_of(io::boundaries_of(setup), &io::Boundary::is_open);
    // Behind a turbulent wall layer, nearly all of a heated fluid stays far from the wall's value.
    if (!is_open && setup.has_wall_model() && !setup.scalars[scalar].source.is_zero())
      return initial;
    fixed = boundary_amounts(setup, scalar, Kind::value, is_open ? is_opening : any_boundary);
  }
  if (fixed.empty()) return initial;
  const auto [lowest, highest] = std::ranges::minmax(fixed);
  return std::clamp(initial, lowest, highest);
}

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

double spread_in_bodies(const io::Case& setup, std::size_t scalar, double offset) {
  double spread = 0;
  for (const io::Body& body : setup.bodies) {
    if (!body.scalars.contains(scalar)) continue;
    const io::SolidScalar& solid = body.scalars.at(scalar);
    const bool varies = !solid.initial.is_constant() || !solid.source.is_constant();
    const std::vector<io::Vector3> points =
        varies ? coarse_sample(setup.domain) : std::vector<io::Vector3>{};
    for (const double value : values_at(solid.initial, points))
      spread = std::max(spread, std::abs(value - offset));
    for (const double value : values_at(solid.source, points))
      spread =
          std::max(spread, std::abs(value) * solid.capacity * gains_of(setup, scalar).of_source);
  }
  for (const io::Body& body : setup.moving_bodies) {
    if (const io::ScalarCondition& condition = body.boundary.scalars[scalar];
        condition.gives_value())
      spread = std::max(spread, std::abs(condition.amount({}) - offset));
  }
  return spread;
}

double estimate_spread(const io::Case& setup, std::size_t scalar, double offset) {
  const io::Scalar& given = setup.scalars[scalar];
  const std::vector<io::Vector3> points = coarse_sample(setup.domain);
  const ScalarGains gains = gains_of(setup, scalar);
  double spread = spread_in_bodies(setup, scalar, offset);
  const auto widen = [&](const std::vector<double>& values, double from, double gain) {
    for (const double value : values) spread = std::max(spread, std::abs(value - from) * gain);
  };
  widen(values_at(given.initial, points), offset, 1);
  widen(values_at(given.source, points), 0, gains.of_source);
  widen(boundary_amounts(setup, scalar, Kind::value, any_boundary), offset, 1);
  widen(boundary_amounts(setup, scalar, Kind::flux, any_boundary), 0, gains.of_flux);

  // The far tail of a spot is no measure of it, and dividing by that could overflow.
  return spread < 1e-200 ? 1 : spread;
}

}  // namespace lbm::solver
