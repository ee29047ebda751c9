#pragma once

#include "codegen/kernel/kernel_spec.hpp"
#include "codegen/kernel/text.hpp"

namespace lbm::codegen {

/// The items that own a tile of moment storage, and the ring around them.
struct Tile {
  int columns = 0;
  int rows = 0;
  int ring_rows = 0;  ///< On each side: none in 2D.

  int places() const { return (columns + 2) * (rows + 2 * ring_rows); }
};

Tile tile_of(const KernelSpec& spec);

/// How many populations each item on a GPU passes to its neighbours for each layer.
int passed_values(const KernelSpec& spec);

/// The statements that move a layer's populations through local memory: "declare_passing",
/// "send", "receive", and "recall" for an item's own.
Placeholders tile_exchange(const KernelSpec& spec);

}  // namespace lbm::codegen
