#include "codegen/kernel/declaration.hpp"

#include <gtest/gtest.h>

#include <cstring>

namespace lbm::codegen {
namespace {

const Members mixed{{"ushort", "code"}, {"double", "weight"}, {"int4", "low"}, {"uint", "count"}};

TEST(Table, LaysOutRowsAsACompilerDoes) {
  struct Row {
    std::uint16_t code;
    double weight;
    alignas(16) std::array<std::int32_t, 4> low;
    std::uint32_t count;
  };
  Table table(mixed);
  table.add({{"code", 0}, {"weight", 0}, {"low", 0}, {"count", 0}});
  table.add(
      {{"code", 65535}, {"weight", 3}, {"low", std::array{-1, 2, -3}}, {"count", 4'000'000'000}});
  std::array<Row, 2> rows{};
  ASSERT_EQ(table.bytes().size(), sizeof rows);
  std::memcpy(rows.data(), table.bytes().data(), sizeof rows);
  EXPECT_EQ(rows[1].code, 65535);
  EXPECT_EQ(rows[1].weight, 3);
  EXPECT_EQ(rows[1].low, (std::array{-1, 2, -3, 0}));
  EXPECT_EQ(rows[1].count, 4'000'000'000);
}

TEST(Table, RefusesARowThatIsOutOfStep) {
  Table table(mixed);
  EXPECT_THROW(table.add({{"code", 0}, {"weight", 0}, {"low", 0}}), std::logic_error);
  EXPECT_THROW(table.add({{"code", 0}, {"weight", 0}, {"count", 0}, {"low", 0}}), std::logic_error);
}

}  // namespace
}  // namespace lbm::codegen
