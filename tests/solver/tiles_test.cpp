#include "solver/step/tiles.hpp"

#include <gtest/gtest.h>

#include "tests/support/property.hpp"

namespace lbm::solver {
namespace {

using codegen::Beyond;
using codegen::Flag;

struct TiledBlock {
  TiledBlock(const comm::Index3& cells, const codegen::KernelShape& shape,
             const std::array<bool, 3>& exchanged)
      : spec{.physics = {3, codegen::FlowPhysics{"D3Q19", "regularized"}},
             .layout = codegen::make_layout(3, cells,
                                            {Beyond::ghosts, Beyond::ghosts, Beyond::ghosts}, 32),
             .domain_cells = cells,
             .shape = shape},
        sides(comm::plan_halo({cells, {1, 1, 1}, {true, true, true}}, 0, exchanged)),
        flags(spec.layout.size, Flag::solid) {
    comm::for_each_cell({{}, cells}, [&](const comm::Index3& cell) { flag(cell) = Flag::plain; });
  }

  std::uint8_t& flag(const comm::Index3& cell) { return flags[spec.layout.index_of(cell)]; }
  TilePlan plan() const { return plan_tiles(spec, flags, sides); }

  codegen::KernelSpec spec;
  std::vector<comm::HaloSide> sides;
  std::vector<std::uint8_t> flags;
};

TEST(Tiles, CoverEachCellOnceAndPutWhatIsSentInTheShell) {
  testing::expect_property([] {
    using testing::pick;
    const comm::Box box{{}, {pick(1, 70), pick(1, 9), pick(1, 70)}};
    const auto number = [](int most) { return static_cast<int>(pick(1, most)); };
    const TiledBlock block(box.high, {.tile = {2 * number(20), number(5)}, .depth = number(40)},
                           {number(2) == 1, number(2) == 1, number(2) == 1});
    TilePlan plan = block.plan();
    for (std::vector<Tile>* tiles : {&plan.shell, &plan.interior})
      *tiles = tapered(*tiles, block.spec, block.flags, number(9));
    std::vector<int> visits(box.volume());
    for (const std::vector<Tile>* tiles : {&plan.shell, &plan.interior}) {
      for (const Tile& tile : *tiles) {
        RC_ASSERT(tile.cells.extent()[2] <= block.spec.shape.depth);
        comm::for_each_cell(comm::intersection(tile.cells, box),
                            [&](const comm::Index3& cell) { ++visits[box.index_of(cell)]; });
      }
    }
    RC_ASSERT(std::ranges::count(visits, 1) == box.volume());
    for (const Tile& tile : plan.interior) {
      for (const comm::HaloSide& side : block.sides)
        RC_ASSERT(comm::intersection(tile.cells, side.send).empty());
    }
  });
}

TEST(Tiles, GetOnlyTheCodeThatTheirCellsNeed) {
  TiledBlock block({128, 4, 4}, {.tile = {32, 4}, .depth = 4}, {});
  block.spec.physics.flow->sponges.push_back({.face = 1, .thickness = 5});
  block.flag({63, 3, 3}) = Flag::listed;
  comm::for_each_cell({{64, 0, 0}, {96, 4, 4}},
                      [&](const comm::Index3& cell) { block.flag(cell) = Flag::solid; });
  std::vector<std::pair<std::int64_t, TileClass>> found;
  for (const Tile& tile : block.plan().interior) found.emplace_back(tile.cells.low[0], tile.kind);
  EXPECT_EQ(found, (decltype(found){
                       {0, TileClass::plain}, {32, TileClass::wall}, {96, TileClass::sponge}}));
}

TEST(Tiles, LeaveMostOfAFlatBlockToHideTheHalos) {
  const TilePlan plan =
      TiledBlock({32, 4, 64}, {.tile = {32, 4}, .depth = 32}, {false, false, true}).plan();
  std::int64_t layers = 0;
  for (const Tile& tile : plan.interior) layers += tile.cells.extent()[2];
  EXPECT_EQ(layers, 56);
}

TEST(Tiles, EndOnShortMarchesThatGetTheirOwnClass) {
  TiledBlock block({32, 4, 256}, {.tile = {32, 4}, .depth = 32}, {});
  block.flag({0, 0, 255}) = Flag::listed;
  const std::vector<Tile> tiles = tapered(block.plan().interior, block.spec, block.flags, 2);
  std::vector<std::int64_t> depths;
  depths.reserve(tiles.size());
  for (const Tile& tile : tiles) depths.push_back(tile.cells.extent()[2]);
  EXPECT_TRUE(std::ranges::is_sorted(depths, std::greater()));
  EXPECT_EQ(depths.front(), 32);
  EXPECT_EQ(depths.back(), 4);
  EXPECT_EQ(std::ranges::count(tiles, TileClass::wall, &Tile::kind), 1);
  EXPECT_EQ(tiles.back().kind, TileClass::wall);
}

}  // namespace
}  // namespace lbm::solver
