#include "codegen/kernel/layout.hpp"

#include <gtest/gtest.h>

#include <set>

#include "codegen/kernel/state_format.hpp"
#include "tests/support/property.hpp"

namespace lbm::codegen {
namespace {

TEST(Layout, GivesEachCellAndGhostItsOwnPlaceAndAlignsRows) {
  testing::expect_property([] {
    using testing::pick;
    const Cell cells{pick(1, 70), pick(1, 4), pick(1, 3)};
    const Layout layout = make_layout(3, cells, {Beyond::ghosts, Beyond::ghosts, Beyond::ghosts},
                                      16 << pick(0, 1), 1 << pick(0, 4));
    std::set<std::int64_t> places;
    for (std::int64_t z = -1; z <= cells[2]; ++z) {
      for (std::int64_t y = -1; y <= cells[1]; ++y) {
        RC_ASSERT(layout.index_of({0, y, z}) % layout.granule == 0);
        for (std::int64_t x = -1; x <= cells[0]; ++x) places.insert(layout.index_of({x, y, z}));
      }
    }
    RC_ASSERT(std::ssize(places) == (cells[0] + 2) * (cells[1] + 2) * (cells[2] + 2));
    RC_ASSERT(*places.begin() >= layout.granule);
    RC_ASSERT(*places.rbegin() + layout.granule < layout.size);
    const Cell last{cells[0] - 1, cells[1] - 1, cells[2] - 1};
    RC_ASSERT(layout.cell_at(layout.index_of(last)) == last);
  });
}

TEST(PackedRows, KeepWhatIsHeldInOrderAndReadTheRestAtZero) {
  testing::expect_property([] {
    const std::int64_t addresses = testing::pick(1, 2000);
    const int granule = 1 << testing::pick(0, 4);
    PackedRows rows(addresses, granule);
    std::set<std::int64_t> granules;
    for (std::int64_t count = testing::pick(0, 300); count > 0; --count) {
      const std::int64_t address = testing::pick(0, addresses - 1);
      rows.hold(address);
      granules.insert(address / granule);
    }
    rows.number();
    std::int64_t next = granule;
    for (std::int64_t address = 0; address < addresses; ++address) {
      RC_ASSERT(rows.next_index(address) == next);
      const bool is_held = granules.contains(address / granule);
      RC_ASSERT(rows.index_at(address) == (is_held ? next : 0));
      if (is_held) RC_ASSERT(rows.address_at(next++) == address);
    }
    RC_ASSERT(rows.cells() == (std::ssize(granules) + 1) * granule);
    const std::vector<std::uint32_t> listed = rows.granule_addresses();
    RC_ASSERT(std::equal(granules.begin(), granules.end(), listed.begin() + 1, listed.end()));
  });
}

TEST(Layout, WrapsAroundAnAxisThatTheBlockSpans) {
  const Layout layout = make_layout(2, {5, 3, 1}, {Beyond::itself, Beyond::itself}, 16);
  EXPECT_EQ(layout.index_of({-1, 3, 0}), layout.index_of({4, 0, 0}));
}

TEST(StateFormat, AHaloCarriesOnlyWhatCrosses) {
  const Physics physics{3, FlowPhysics{"D3Q19", "regularized"}, {ScalarPhysics{}}};
  const StateFormat populations = make_state_format(physics, Storage::populations, Precision::f32);
  EXPECT_EQ(populations.crossing({0, 0, 1}).size(), 5 + 1);
  EXPECT_EQ(populations.crossing({1, -1, 0}).size(), 1);
  EXPECT_TRUE(populations.crossing({1, 1, 1}).empty());
  const StateFormat moments = make_state_format(physics, Storage::moments, Precision::f32);
  EXPECT_EQ(moments.crossing({0, 0, 1}).size(), 10 + 1);
  EXPECT_TRUE(moments.crossing({1, 1, 1}).empty());
}

}  // namespace
}  // namespace lbm::codegen
