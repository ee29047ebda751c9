#include "solver/near_wall/wall_fit.hpp"

#include <algorithm>

#include "codegen/method.hpp"
#include "solver/geometry/vectors.hpp"
#include "solver/near_wall/least_squares.hpp"

namespace lbm::solver {
namespace {

constexpr int unknowns = 12;
using Monomials = std::array<double, unknowns>;

/// A quadratic, and the two cubic terms that bend the slope on a curved wall by several percent.
/// `lifts` are the squares' values on the wall.
Monomials monomials_at(const io::Vector3& place, const io::Vector3& normal,
                       const io::Vector3& lifts) {
  const auto [x, y, z] = place;
  const double up = inner(place, normal);
  const double aside_squared = inner(place, place) - up * up;
  return {1,
          x,
          y,
          z,
          x * x + lifts[0],
          y * y + lifts[1],
          z * z + lifts[2],
          x * y,
          y * z,
          z * x,
          up * aside_squared,
          up * up * up};
}

/// Cells that all but touch the wall count less: they carry the link rules' own error.
std::vector<double> fit_weights(std::span<const io::Vector3> places, const io::Vector3& normal) {
  const auto clearance = [&](const io::Vector3& place) {
    return std::clamp(inner(place, normal), 0.05, 1.0);
  };
  const double widest = clearance(std::ranges::max(places, {}, clearance));
  std::vector<double> weights;
  for (const io::Vector3& place : places) {
    const double nearness = 1 - inner(place, place) / (wall_fit_radius * wall_fit_radius);
    weights.push_back(std::max(nearness, 0.0) * std::pow(clearance(place) / widest, 2));
  }
  return weights;
}

/// Each place's share in the sum of the fit's coefficients that `wanted` names.
std::vector<double> shares_in(const Monomials& wanted, std::span<const io::Vector3> places,
                              std::span<const double> weights, const io::Vector3& normal,
                              const io::Vector3& lifts, int first) {
  NormalEquations<unknowns> equations;
  // In a gap too narrow to show a slope or a curvature, this leaves them out.
  for (int k = 1; k < unknowns; ++k) equations.matrix[k][k] = 1e-3;
  // Three layers of cells hardly fix the cube of the height, so left free it follows their noise.
  equations.matrix.back().back() = 5;
  for (std::size_t i = 0; i < places.size(); ++i)
    equations.add(weights[i], monomials_at(places[i], normal, lifts));
  const Monomials solution = equations.solved(wanted, first);
  std::vector<double> shares(places.size());
  for (std::size_t i = 0; i < places.size(); ++i) {
    const Monomials terms = monomials_at(places[i], normal, lifts);
    for (int k = first; k < unknowns; ++k) shares[i] += weights[i] * solution[k] * terms[k];
  }
  return shares;
}

/// The velocity that a wall at rest is left with, over its Laplacian there: exact in a channel
/// along the grid (Ginzburg, Verhaeghe & d'Humières, Commun. Comput. Phys. 3, 2008). On any other
/// wall, all fractions q of a link are taken as equally likely.
double wall_slip(const Problem& problem, const WallFoot& foot) {
  if (!problem.physics.flow) return 0;
  const codegen::FlowPhysics& flow = *problem.physics.flow;
  const bool is_aligned =
      std::ranges::any_of(foot.normal, [](double part) { return std::abs(part) > 1 - 1e-9; });
  const double q_squared = is_aligned ? std::pow(foot.distance(), 2) : 1.0 / 3;
  const double off_middle = is_aligned ? std::abs(foot.distance() - 0.5) : 0.25;
  const double central = q_squared / 2 - 2 * flow.magic_at(flow.relaxation_time - 0.5) / 3;
  return problem.has_central_walls ? central : central - off_middle * (flow.relaxation_time - 0.5);
}

}  // namespace

std::vector<SurfacePlan::Term> fit_at_wall(const Problem& problem, const WallFoot& foot,
                                           std::span<const io::Vector3> places) {
  const io::Vector3& normal = foot.normal;
  io::Vector3 lifts{};
  std::fill_n(lifts.begin(), problem.physics.dimensions, 2 * wall_slip(problem, foot));
  const std::vector<double> weights = fit_weights(places, normal);
  const std::vector<double> values = shares_in({1}, places, weights, normal, {}, 0);
  const std::vector<double> slopes =
      shares_in({0, normal[0], normal[1], normal[2]}, places, weights, normal, lifts, 1);
  std::vector<SurfacePlan::Term> terms(places.size());
  for (std::size_t i = 0; i < terms.size(); ++i) terms[i] = {values[i], slopes[i]};
  return terms;
}

}  // namespace lbm::solver
