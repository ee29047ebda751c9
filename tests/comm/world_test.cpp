// These hold on any number of ranks.
#include "tests/support/world.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "comm/failure.hpp"
#include "comm/halo_plan.hpp"
#include "comm/transport/exchange.hpp"

namespace lbm::comm {
namespace {

using testing::world;

TEST(World, ReducesOverAllRanks) {
  const std::int64_t rank = world().rank();
  const std::int64_t size = world().size();
  EXPECT_EQ(world().sum(rank + 1), size * (size + 1) / 2);
  EXPECT_EQ(world().min(rank + 5), 5);
  EXPECT_EQ(world().max(rank), size - 1);
  EXPECT_EQ(world().max(-1.5 - static_cast<double>(rank)), -1.5);
  EXPECT_TRUE(std::isnan(world().max(rank == size / 2 ? std::nan("") : 1.0)));
  EXPECT_TRUE(world().any(rank == size - 1));
  EXPECT_FALSE(world().any(false));

  std::array<ExactSum, 2> sums;
  sums[0].add(-0x1p-80);
  sums[1].add(0.375);
  world().sum(sums);
  EXPECT_EQ(sums[0].value(), -0x1p-80 * size);
  EXPECT_EQ(sums[1].value(), 0.375 * size);
}

TEST(World, GathersTextsOfAnyLength) {
  const std::vector<std::string> texts = world().gather(std::string(world().rank(), 'a'));
  ASSERT_EQ(texts.size(), world().size());
  for (int rank = 0; rank < world().size(); ++rank) EXPECT_EQ(texts[rank], std::string(rank, 'a'));
}

TEST(World, SharesTheFirstFailure) {
  const int first = world().size() / 2;
  EXPECT_NO_THROW(world().together([] {}));
  try {
    world().together([&] {
      if (world().rank() == first) throw InputError("the first");
      if (world().rank() > first) throw std::runtime_error("a later one");
    });
    FAIL();
  } catch (const SharedFailure& failure) {
    EXPECT_STREQ(failure.what(), "the first");
    EXPECT_EQ(failure.status(), ExitStatus::bad_input);
  }
}

TEST(Exchange, TellsApartMessagesBetweenTheSameRanks) {
  const Decomposition cut{{1, 1, world().size()}, {1, 1, world().size()}, {true, true, true}};
  const std::vector<HaloSide> sides = plan_halo(cut, world().rank(), {true, true, true});
  using Label = std::array<int, 5>;  // The round, the sender and the direction of travel.
  const auto label = [](int round, int sender, const Offset& travel) {
    return Label{round, sender, travel[0], travel[1], travel[2]};
  };
  std::vector<Label> sent(sides.size());
  std::vector<Label> received(sides.size());
  std::vector<Message> messages;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    messages.push_back({sides[i].direction, sides[i].rank, std::as_bytes(std::span(sent[i])),
                        std::as_writable_bytes(std::span(received[i]))});
  }
  Exchange exchange(world(), messages);
  for (int round = 0; round < 3; ++round) {
    exchange.post_receives();
    for (std::size_t i = 0; i < sides.size(); ++i) {
      sent[i] = label(round, world().rank(), sides[i].direction);
      exchange.send(i);
    }
    for (std::size_t count = 0; count < sides.size();) {
      for (const int i : exchange.wait_for_arrivals()) {
        EXPECT_EQ(received[i], label(round, sides[i].rank, reversed(sides[i].direction)));
        ++count;
      }
    }
    EXPECT_TRUE(exchange.wait_for_arrivals().empty());
    exchange.wait();
  }
}

}  // namespace
}  // namespace lbm::comm
