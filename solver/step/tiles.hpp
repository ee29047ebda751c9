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

/// Covers a block's fluid.
TilePlan plan_tiles(const codegen::KernelSpec& spec, std::span<const std::uint8_t> flags,
                    const std::vector<comm::HaloSide>& sides);

/// The same cells, with ever shorter marches towards the end of the list. A device that runs `wave`
/// groups at once then finishes them together, and not with most of it waiting for a long one.
std::vector<Tile> tapered(std::vector<Tile> tiles, const codegen::KernelSpec& spec,
                          std::span<const std::uint8_t> flags, int wave);

}  // namespace lbm::solver
