#include "codegen/kernel/layout.hpp"

#include <algorithm>

namespace lbm::codegen {
namespace {

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

// For the vectors that reach past the first and last rows.
constexpr std::int64_t margin = 128;

// The odd remainder spreads a cell's components over the sets of a cache.
std::int64_t array_size(std::int64_t cells) { return round_up(cells + 2 * margin, 2048) + 64; }

}  // namespace

void Layout::pack(int held_together, std::int64_t held_cells) {
  held_granule = held_together;
  size = array_size(held_cells);
}

std::int64_t Layout::address_of(Cell cell) const {
  for (int axis = 0; axis < 3; ++axis) {
    if (beyond[axis] == Beyond::itself) cell[axis] = (cell[axis] + cells[axis]) % cells[axis];
  }
  const std::int64_t row = cell[1] * stride[1] + cell[2] * stride[2];
  if (beyond[0] != Beyond::ghosts || (cell[0] >= 0 && cell[0] < cells[0]))
    return origin + row + cell[0];
  return row_ends + row / stride[1] * row_end_cells + (cell[0] < 0 ? row_end_cells - 1 : 0);
}

Cell Layout::cell_at(std::int64_t index) const {
  index = (rows ? rows->address_at(index) : index) - origin;
  return {index % stride[1], index % stride[2] / stride[1], index / stride[2]};
}

Layout make_layout(int dimensions, const Cell& cells, const std::array<Beyond, 3>& beyond,
                   int granule, int ghost_lanes) {
  Layout layout{dimensions, cells, beyond, granule};
  std::int64_t span = layout.padded_width();
  layout.stride[0] = 1;
  layout.origin = margin;
  for (int axis = 1; axis < 3; ++axis) {
    const int ghosts = axis < dimensions && beyond[axis] != Beyond::itself ? 1 : 0;
    layout.stride[axis] = span;
    layout.origin += ghosts * span;
    span *= cells[axis] + 2 * ghosts;
  }

  if (beyond[0] == Beyond::ghosts) {
    layout.row_end_cells = std::max(2, ghost_lanes);
    const auto ends_of = [&](std::int64_t rows) {
      return rows / layout.stride[1] * layout.row_end_cells;
    };
    layout.row_ends = margin + span + ends_of(layout.origin - margin);
    span += ends_of(span);
  }

  layout.size = layout.addresses = array_size(span);
  return layout;
}

}  // namespace lbm::codegen
