#include "codegen/kernel/kernel_spec.hpp"

#include <algorithm>

#include "codegen/kernel/tile_exchange.hpp"

namespace lbm::codegen {

std::vector<SpongeSlab> KernelSpec::sponge_slabs() const {
  std::vector<SpongeSlab> slabs;
  if (!physics.flow) return slabs;
  std::int64_t first = 0;
  for (const Sponge& sponge : physics.flow->sponges) {
    const int axis = sponge.face / 2;
    const std::int64_t start =
        (sponge.face % 2 == 0 ? 0 : domain_cells[axis] - sponge.thickness) - block_low[axis];
    Cell low{};
    Cell high = layout.cells;
    low[axis] = std::clamp<std::int64_t>(start, 0, high[axis]);
    high[axis] = std::clamp<std::int64_t>(start + sponge.thickness, 0, high[axis]);
    if (high[0] > low[0]) {
      low[0] -= low[0] % layout.granule;
      high[0] += (layout.granule - high[0] % layout.granule) % layout.granule;
    }
    slabs.push_back({low, {high[0] - low[0], high[1] - low[1], high[2] - low[2]}, first});
    first += slabs.back().volume() * (1 + physics.dimensions);
  }
  return slabs;
}

int KernelSpec::marching_group() const {
  if (!on_gpu) return 1;
  constexpr int warp = 32;
  return (tile_of(*this).places() + warp - 1) / warp * warp;
}

std::int64_t KernelSpec::marching_local_bytes() const {
  const Tile tile = tile_of(*this);
  const std::int64_t bytes = real_bytes(format.precision);
  if (on_gpu) return (bytes * tile.places() * passed_values(*this) + 15) / 16 * 16;
  const int rows_of_populations = (2 * tile.ring_rows + 1) * format.lattices[0]->size();
  const int rows_of_sums = tile.rows * (2 * format.flow_components - layout.dimensions - 1);
  return bytes * shape.cells_per_item *
         (rows_of_populations * (tile.columns + 2) + rows_of_sums * tile.columns);
}

}  // namespace lbm::codegen
