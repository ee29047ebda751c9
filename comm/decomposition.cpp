#include "comm/decomposition.hpp"

#include <algorithm>
#include <vector>

namespace lbm::comm {
namespace {

std::array<int, 3> position_of(int rank, const std::array<int, 3>& ranks) {
  return {rank % ranks[0], rank / ranks[0] % ranks[1], rank / (ranks[0] * ranks[1])};
}

int rank_at(const std::array<int, 3>& position, const std::array<int, 3>& ranks) {
  return (position[2] * ranks[1] + position[1]) * ranks[0] + position[0];
}

/// The first cell of a part, when the parts with a spare cell come first.
std::int64_t start_of_part(std::int64_t cells, int parts, int part) {
  return part * (cells / parts) + std::min<std::int64_t>(part, cells % parts);
}

int part_holding(std::int64_t cells, int parts, std::int64_t cell) {
  const std::int64_t shorter = cells / parts;
  const std::int64_t spare = cells % parts;
  return static_cast<int>(cell < spare * (shorter + 1) ? cell / (shorter + 1)
                                                       : (cell - spare) / shorter);
}

/// A step of the largest block, in cell updates.
double step_cost(const Decomposition& cut) {
  // A face normal to x is strided in memory, and its shell is a whole vector or tile thick.
  constexpr std::array<double, 3> face_cell_cost{32, 3, 2};
  const Index3 extent = cut.block(0).extent();
  const auto volume = static_cast<double>(product(extent));
  double cost = volume;
  for (int axis = 0; axis < 3; ++axis) {
    if (cut.ranks[axis] > 1) cost += 2 * face_cell_cost[axis] * volume / extent[axis];
  }
  return cost;
}

}  // namespace

Box Decomposition::block(int rank) const {
  const std::array<int, 3> position = position_of(rank, ranks);
  Box box;
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] = start_of_part(cells[axis], ranks[axis], position[axis]);
    box.high[axis] = start_of_part(cells[axis], ranks[axis], position[axis] + 1);
  }
  return box;
}

int Decomposition::owner(const Index3& cell) const {
  std::array<int, 3> position{};
  for (int axis = 0; axis < 3; ++axis) {
    position[axis] = part_holding(cells[axis], ranks[axis], cell[axis]);
  }
  return rank_at(position, ranks);
}

std::optional<int> Decomposition::neighbour(int rank, const Offset& direction) const {
  std::array<int, 3> position = position_of(rank, ranks);
  for (int axis = 0; axis < 3; ++axis) {
    const int beside = position[axis] + direction[axis];
    if (!periodic[axis] && (beside < 0 || beside >= ranks[axis])) return std::nullopt;
    position[axis] = (beside + ranks[axis]) % ranks[axis];
  }
  return rank_at(position, ranks);
}

std::optional<Decomposition> choose_decomposition(const Index3& cells,
                                                  const std::array<bool, 3>& periodic, int ranks) {
  std::vector<int> divisors;
  for (int divisor = 1; divisor <= ranks / divisor; ++divisor) {
    if (ranks % divisor == 0) divisors.insert(divisors.end(), {divisor, ranks / divisor});
  }
  std::sort(divisors.begin(), divisors.end());

  std::optional<Decomposition> best;
  for (const int along_x : divisors) {
    for (const int along_y : divisors) {
      if (ranks / along_x % along_y != 0) continue;
      const int along_z = ranks / along_x / along_y;
      if (along_x > cells[0] || along_y > cells[1] || along_z > cells[2]) continue;
      const Decomposition cut{cells, {along_x, along_y, along_z}, periodic};
      if (!best || step_cost(cut) < step_cost(*best)) best = cut;
    }
  }
  return best;
}

}  // namespace lbm::comm
