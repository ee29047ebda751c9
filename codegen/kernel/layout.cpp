#include "codegen/kernel/layout.hpp"

namespace lbm::codegen {
namespace {

std::int64_t round_up(std::int64_t value, std::int64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace

std::int64_t Layout::index_of(Cell cell) const {
  std::int64_t index = origin;
  for (int axis = 0; axis < 3; ++axis) {
    if (beyond[axis] == Beyond::itself) cell[axis] = (cell[axis] + cells[axis]) % cells[axis];
    index += cell[axis] * stride[axis];
  }
  return index;
}

Cell Layout::cell_at(std::int64_t index) const {
  index -= origin;
  return {index % stride[1], index % stride[2] / stride[1], index / stride[2]};
}

Layout make_layout(int dimensions, const Cell& cells, const std::array<Beyond, 3>& beyond,
                   int granule) {
  Layout layout{dimensions, cells, beyond, granule};
  constexpr std::int64_t margin = 128;  // For the vectors that reach past the first and last rows.

  // One stretch of padding holds a row's last ghost and the next row's first.
  std::int64_t span = round_up(cells[0] + (beyond[0] == Beyond::ghosts ? 2 : 0), granule);
  layout.stride[0] = 1;
  layout.origin = margin;
  for (int axis = 1; axis < 3; ++axis) {
    const int ghosts = axis < dimensions && beyond[axis] != Beyond::itself ? 1 : 0;
    layout.stride[axis] = span;
    layout.origin += ghosts * span;
    span *= cells[axis] + 2 * ghosts;
  }

  // The odd remainder spreads a cell's components over the sets of a cache.
  layout.size = round_up(span + 2 * margin, 2048) + 64;
  return layout;
}

}  // namespace lbm::codegen
