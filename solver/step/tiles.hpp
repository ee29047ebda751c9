#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "codegen/kernel/kernel_spec.hpp"
#include "comm/halo_plan.hpp"

namespace lbm::solver {

/// The code that a tile needs. Each class has that of the ones before it.
enum class TileClass { plain, wall, sponge };

/// The cells that one group of a moment kernel marches through.
struct Tile {
  comm::Box cells;
  TileClass kind = TileClass::plain;
};

/// Each list is in the order of memory, so that neighbours run together.
struct TilePlan {
  std::vector<Tile> shell;  ///< Covers every cell that is sent.
  std::vector<Tile> interior;
};

/// Covers a block's fluid. The shell is filled up to a multiple of `wave` tiles, as many as the
/// device runs at once, where there are enough.
TilePlan plan_tiles(const codegen::KernelSpec& spec, std::span<const std::uint8_t> flags,
                    const std::vector<comm::HaloSide>& sides, int wave);

}  // namespace lbm::solver
