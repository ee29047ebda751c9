#include "tests/support/property.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <set>

#include "comm/bisection.hpp"
#include "comm/decomposition.hpp"
#include "comm/exact_sum.hpp"
#include "comm/halo_plan.hpp"

namespace lbm::comm {
namespace {

using testing::expect_property;
using testing::pick;

Decomposition any_decomposition() {
  Decomposition cut;
  for (int axis = 0; axis < 3; ++axis) {
    cut.cells[axis] = pick(1, 9);
    cut.ranks[axis] = pick(1, std::min<int>(4, cut.cells[axis]));
    cut.periodic[axis] = pick(0, 1) == 1;
  }
  return cut;
}

MeasureWork measure_of(const std::function<std::int64_t(const Index3&)>& work_at) {
  return [=](const std::vector<Box>& boxes) {
    std::vector<WorkProfile> profiles;
    for (const Box& box : boxes) {
      WorkProfile& profile = profiles.emplace_back();
      for (int axis = 0; axis < 3; ++axis) {
        profile[axis].resize(box.extent()[axis]);
        for_each_cell(box, [&](const Index3& cell) {
          profile[axis][cell[axis] - box.low[axis]] += work_at(cell);
        });
      }
    }
    return profiles;
  };
}

Decomposition any_tree() {
  const Decomposition even = any_decomposition();
  const Box grid{{}, even.cells};
  std::mt19937_64 random(pick(0, 1 << 20));
  const int sparseness = pick(1, 50);
  std::vector<std::int64_t> work(grid.volume());
  for (std::int64_t& cell : work) cell = random() % sparseness == 0 ? 1000 : 0;
  const auto work_at = [&](const Index3& cell) { return work[grid.index_of(cell)]; };
  return bisect(even.cells, even.periodic, pick(1, 20), measure_of(work_at)).value_or(even);
}

/// A cell of a block or its ghost layer, in the domain; none beyond a face.
std::optional<Index3> in_domain(const Decomposition& cut, int rank, Index3 cell) {
  for (int axis = 0; axis < 3; ++axis) {
    cell[axis] += cut.block(rank).low[axis];
    if (cut.periodic[axis]) cell[axis] = (cell[axis] + cut.cells[axis]) % cut.cells[axis];
  }
  return Box{{}, cut.cells}.contains(cell) ? std::optional(cell) : std::nullopt;
}

void assert_blocks_cover_the_grid_once(const Decomposition& cut) {
  std::int64_t covered = 0;
  for (int rank = 0; rank < cut.rank_count(); ++rank) {
    const Box block = cut.block(rank);
    RC_ASSERT(!block.empty() && intersection(block, {{}, cut.cells}) == block);
    RC_ASSERT(cut.owners(block) == std::vector{rank});
    for_each_cell(block, [&](const Index3& cell) { RC_ASSERT(cut.owner(cell) == rank); });
    covered += block.volume();
  }
  RC_ASSERT(covered == product(cut.cells));
}

TEST(Decomposition, BlocksCoverTheGridOnceAndEvenly) {
  expect_property([] {
    const Decomposition cut = any_decomposition();
    assert_blocks_cover_the_grid_once(cut);
    for (int rank = 0; rank < cut.rank_count(); ++rank) {
      for (int axis = 0; axis < 3; ++axis) {
        const std::int64_t shortfall = cut.block(0).extent()[axis] - cut.block(rank).extent()[axis];
        RC_ASSERT(shortfall == 0 || shortfall == 1);
      }
    }
  });
}

TEST(Bisection, BlocksCoverTheGridOnce) {
  expect_property([] { assert_blocks_cover_the_grid_once(any_tree()); });
}

TEST(Bisection, SharesOutABallInACorner) {
  const Index3 cells{90, 80, 70};
  const auto work_at = [](const Index3& at) -> std::int64_t {
    return std::hypot(at[0] - 30.3, at[1] - 29.1, at[2] - 28.7) < 28 ? 1 : 0;
  };
  for (const int ranks : {2, 3, 7, 16}) {
    const Decomposition cut = bisect(cells, {}, ranks, measure_of(work_at)).value();
    std::vector<std::int64_t> work(ranks);
    for_each_cell({{}, cells}, [&](const Index3& at) { work[cut.owner(at)] += work_at(at); });
    const std::int64_t total = std::accumulate(work.begin(), work.end(), std::int64_t{0});
    EXPECT_GT(balance_of(total, std::ranges::max(work), ranks), 0.9) << ranks;
  }
}

TEST(Decomposition, IsFoundWheneverTheGridHasRoom) {
  expect_property([] {
    const Index3 cells = any_decomposition().cells;
    const int ranks = pick(1, 40);
    bool has_room = false;
    for_each_cell({{1, 1, 1}, moved(cells, {1, 1, 1})},
                  [&](const Index3& parts) { has_room |= product(parts) == ranks; });
    const std::optional<Decomposition> cut = choose_decomposition(cells, {}, ranks);
    RC_ASSERT(cut.has_value() == has_room);
    if (cut) RC_ASSERT(cut->rank_count() == ranks && !cut->block(ranks - 1).empty());
  });
}

TEST(Decomposition, CutsTheSlowestAxisFirst) {
  using Parts = std::array<int, 3>;
  const auto parts = [](const Index3& cells, int ranks) {
    return choose_decomposition(cells, {}, ranks).value().ranks;
  };
  EXPECT_EQ(parts({128, 128, 1}, 4), (Parts{1, 4, 1}));
  EXPECT_EQ(parts({512, 512, 512}, 2), (Parts{1, 1, 2}));
  EXPECT_EQ(parts({512, 256, 256}, 7), (Parts{1, 1, 7}));
  EXPECT_EQ(parts({512, 512, 512}, 64), (Parts{1, 8, 8}));
  EXPECT_EQ(parts({100000, 8, 8}, 4), (Parts{4, 1, 1}));
}

TEST(HaloPlan, EveryGhostCellComesOnceFromItsOwner) {
  expect_property([] {
    const Decomposition cut = pick(0, 1) == 0 ? any_decomposition() : any_tree();
    const int rank = pick(0, cut.rank_count() - 1);
    std::set<Index3> received;
    for (const HaloSide& side : plan_halo(cut, rank, {true, true, true})) {
      const std::vector<HaloSide> theirs = plan_halo(cut, side.rank, {true, true, true});
      const auto facing = std::find_if(theirs.begin(), theirs.end(), [&](const HaloSide& other) {
        return other.direction == reversed(side.direction) && other.rank == rank;
      });
      RC_ASSERT(facing != theirs.end());
      RC_ASSERT(facing->send.extent() == side.receive.extent());
      for_each_cell(side.receive, [&](const Index3& ghost) {
        const Index3 sent = facing->send.cell_at(side.receive.index_of(ghost));
        RC_ASSERT(in_domain(cut, rank, ghost) == in_domain(cut, side.rank, sent));
        RC_ASSERT(cut.owner(in_domain(cut, rank, ghost).value()) == side.rank);
        RC_ASSERT(received.insert(ghost).second);
      });
    }
    const Box block{{}, cut.block(rank).extent()};
    for_each_cell(block.grown(3), [&](const Index3& cell) {
      const bool is_ghost = !block.contains(cell) && in_domain(cut, rank, cell);
      RC_ASSERT(received.contains(cell) == is_ghost);
    });
  });
}

TEST(HaloPlan, LeavesOutAxesThatAreNotExchanged) {
  const Decomposition cut{{4, 4, 4}, {1, 1, 1}, {true, true, true}};
  EXPECT_EQ(plan_halo(cut, 0, {}).size(), 0);
  EXPECT_EQ(plan_halo(cut, 0, {false, false, true}).size(), 2);
  EXPECT_EQ(plan_halo(cut, 0, {true, true, false}).size(), 8);
  EXPECT_EQ(plan_halo(cut, 0, {true, true, true}).size(), 26);
}

TEST(ShellSplit, CoversTheBlockOnceInWholeGranules) {
  expect_property([] {
    Decomposition cut = any_decomposition();
    for (std::int64_t& cells : cut.cells) cells *= pick(1, 2);
    const int rank = pick(0, cut.rank_count() - 1);
    const Index3 granule{pick(1, 4), pick(1, 3), pick(1, 2)};
    const Box block{{}, cut.block(rank).extent()};
    const std::vector<HaloSide> sides = plan_halo(cut, rank, {true, pick(0, 1) == 1, true});
    const ShellSplit split = split_shell(block.high, sides, granule);

    std::vector<Box> boxes = split.shell;
    if (!split.interior.empty()) boxes.push_back(split.interior);
    std::vector<int> visits(block.volume());
    for (const Box& box : boxes) {
      RC_ASSERT(!box.empty() && intersection(box, block) == box);
      for (int axis = 0; axis < 3; ++axis) RC_ASSERT(box.low[axis] % granule[axis] == 0);
      for_each_cell(box, [&](const Index3& cell) { ++visits[block.index_of(cell)]; });
    }
    RC_ASSERT(visits == std::vector<int>(block.volume(), 1));
    for (const HaloSide& side : sides) RC_ASSERT(intersection(side.send, split.interior).empty());
  });
}

TEST(ShellSplit, IsNoThickerThanItMustBe) {
  const Decomposition cut{{64, 20, 30}, {1, 1, 1}, {true, false, true}};
  const ShellSplit split = split_shell(cut.cells, plan_halo(cut, 0, {true, true, true}), {8, 4, 1});
  EXPECT_EQ(split.interior, (Box{{8, 0, 1}, {56, 20, 29}}));
}

TEST(ExactSum, IsExactInAnyOrderAndGrouping) {
  expect_property([] {
    std::mt19937_64 random(pick(0, 1 << 20));
    std::vector<double> terms(pick(1, 200));
    __int128_t exact = 0;  // In units of 2^-90.
    for (double& term : terms) {
      const std::int64_t digits = static_cast<std::int64_t>(random()) >> 11;
      const int shift = static_cast<int>(random() % 41);
      term = std::ldexp(static_cast<double>(digits), shift - 90);
      exact += static_cast<__int128_t>(digits) << shift;
    }
    ExactSum in_order;
    for (const double term : terms) in_order.add(term);
    RC_ASSERT(in_order.value() == std::ldexp(static_cast<double>(exact), -90));

    std::shuffle(terms.begin(), terms.end(), random);
    std::array<ExactSum, 3> groups;
    for (const double term : terms) groups[random() % 3].add(term);
    groups[0] += groups[1];
    groups[0] += groups[2];
    in_order.normalise();
    RC_ASSERT(groups[0].limbs == in_order.limbs);
  });
}

}  // namespace
}  // namespace lbm::comm
