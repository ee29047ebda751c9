#include "solver/levels/obstacles.hpp"

#include "comm/records.hpp"
#include "solver/boundary/axis_cuts.hpp"

namespace lbm::solver {

Obstacles::Obstacles(const Problem& level, const Walls& walls, const comm::CellSet& cells,
                     const comm::World& world)
    : grid_{{}, level.setup.domain.cells} {
  if (level.setup.bodies.empty()) return;
  AxisCuts cuts(level, walls);
  std::vector<std::array<std::int64_t, 2>> own;
  cells.for_each_cell(walls.block, [&](const comm::Index3& cell) {
    const unsigned bits = walls.is_solid(cell) ? all_sides : cuts.at(cell);
    if (bits != 0) own.push_back({grid_.index_of(cell), bits});
  });
  for (const auto& [index, bits] : comm::gather_records(own, world))
    bits_.emplace(index, static_cast<unsigned>(bits));
}

unsigned Obstacles::closed_sides(const comm::Index3& cell) const {
  if (bits_.empty()) return 0;
  const auto found = bits_.find(grid_.index_of(cell));
  return found == bits_.end() ? 0 : found->second;
}

}  // namespace lbm::solver
