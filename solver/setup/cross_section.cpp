#include "solver/setup/cross_section.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace lbm::solver {
namespace {

using Speeds = std::vector<double>;

/// Minus the Laplacian, with the walls at their true distance and still symmetric (Gibou, Fedkiw,
/// Cheng & Kang, J. Comput. Phys. 176, 2002).
class SectionFriction {
 public:
  explicit SectionFriction(const std::vector<SectionCell>& cells) : cells_(cells) {
    for (std::int64_t i = 0; i < std::ssize(cells); ++i) {
      double sum = 0;
      for (int side = 0; side < 4; ++side) {
        const std::int64_t neighbour = cells[i].neighbours[side];
        if (neighbour >= 0 && neighbour != i) sum += 1;
        if (cells[i].wall_distances[side] > 0) sum += 1 / cells[i].wall_distances[side];
      }
      diagonal_.push_back(sum);
    }
  }

  Speeds times(const Speeds& speeds) const {
    Speeds result(speeds.size());
    for (std::int64_t i = 0; i < std::ssize(speeds); ++i) {
      result[i] = diagonal_[i] * speeds[i] - around(i, speeds);
    }
    return result;
  }

  /// An over-relaxed sweep there and back, which cuts the iterations to their square root.
  Speeds roughly_solved(const Speeds& forces) const {
    Speeds speeds(forces.size());
    const double rate = 2 / (1 + 5 / (5 + std::sqrt(static_cast<double>(forces.size()))));
    const auto relax = [&](std::int64_t i) {
      speeds[i] += rate * ((forces[i] + around(i, speeds)) / diagonal_[i] - speeds[i]);
    };
    for (std::int64_t i = 0; i < std::ssize(forces); ++i) relax(i);
    for (std::int64_t i = std::ssize(forces) - 1; i >= 0; --i) relax(i);
    return speeds;
  }

 private:
  double around(std::int64_t cell, const Speeds& speeds) const {
    double sum = 0;
    for (const std::int64_t neighbour : cells_[cell].neighbours) {
      if (neighbour >= 0 && neighbour != cell) sum += speeds[neighbour];
    }
    return sum;
  }

  const std::vector<SectionCell>& cells_;
  std::vector<double> diagonal_;
};

double scalar_product(const Speeds& a, const Speeds& b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

}  // namespace

// Preconditioned conjugate gradients.
std::vector<double> developed_profile(const std::vector<SectionCell>& cells) {
  Speeds residual(cells.size(), 1);
  const bool has_wall = std::ranges::any_of(
      cells, [](const SectionCell& cell) { return std::ranges::max(cell.wall_distances) > 0; });
  if (!has_wall) return residual;

  const SectionFriction friction(cells);
  Speeds speeds(cells.size());
  Speeds direction = friction.roughly_solved(residual);
  double size = scalar_product(residual, direction);
  const double small_enough = 1e-14 * size;
  for (std::size_t round = 0; size > small_enough && round < 100 + cells.size(); ++round) {
    const Speeds response = friction.times(direction);
    const double stride = size / scalar_product(direction, response);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      speeds[i] += stride * direction[i];
      residual[i] -= stride * response[i];
    }
    const Speeds correction = friction.roughly_solved(residual);
    const double next_size = scalar_product(residual, correction);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      direction[i] = correction[i] + next_size / size * direction[i];
    }
    size = next_size;
  }
  const double mean =
      std::accumulate(speeds.begin(), speeds.end(), 0.0) / static_cast<double>(speeds.size());
  for (double& speed : speeds) speed /= mean;
  return speeds;
}

}  // namespace lbm::solver
