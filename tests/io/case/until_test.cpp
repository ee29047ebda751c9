#include <gmock/gmock.h>

#include "tests/io/case/cases.hpp"

namespace lbm::io {
namespace {

namespace cases = testing::cases;

const std::string with_tables = cases::cavity + R"(
bodies: {v1.2: {shape: sphere, center: [0.5, 0.5], radius: 0.1}}
output:
  probes:
    pair: {every_steps: 5, at: [[0.1, 0.1], [0.2, 0.2]]}
    once: {at: [0.1, 0.1]}
    line: {every_steps: 5, from: [0, 0], to: [1, 1], points: 17}
)";

TEST(Until, NamesColumnsOfTablesWhoseNamesHoldDots) {
  const Case setup =
      cases::parsed(with_tables, {"run.until=[{column: forces/v1.2.fx, within: 0.01}, {column: "
                                  "probes/pair.p@2, within: 1e-3}]"});
  ASSERT_EQ(setup.run.until.size(), 2);
  EXPECT_THAT(setup.run.until[0], ::testing::FieldsAre("forces/v1.2", "fx", 0.01));
  EXPECT_THAT(setup.run.until[1], ::testing::FieldsAre("probes/pair", "p@2", 1e-3));
  EXPECT_EQ(cases::parsed(setup.resolved_yaml).resolved_yaml, setup.resolved_yaml);
}

TEST(Until, RefusesWhatCouldNeverBeJudged) {
  const auto watching = [](const std::string& column) {
    return "run.until={column: " + column + ", within: 0.01}";
  };
  const std::vector<std::pair<cases::Settings, std::string>> refusals{
      {{watching("monitor.mean_uz")}, "has no column \"mean_uz\""},
      {{watching("forces/v1.2.cx")}, "has no column \"cx\""},
      {{watching("monitr.mass")}, "did you mean monitor?"},
      {{watching("monitor")}, "write TABLE.COLUMN"},
      {{watching("probes/once.ux")}, "only at the end"},
      {{watching("probes/line.ux")}, "at most 16 points"},
      {{watching("monitor.mass"), "output.monitor.every_minutes=1"}, "machine's speed"},
      {{watching("monitor.mass"), "output.monitor=false"}, "no table \"monitor\""},
      {{watching("monitor.mass"), "run.until.within=5"}, "0.01 for 1%"},
      {{"run.until={column: monitor.mass}"}, "run.until.within: missing"},
      {{"run.until=0.01"}, "needs a column"},
      {{"run.until=[]"}, "is empty"},
      {{"output.statistics.start_time=-1"}, "output.statistics.start_time"}};
  for (const auto& [settings, words] : refusals) {
    EXPECT_THAT(cases::complaint(with_tables, settings), ::testing::HasSubstr(words));
  }
}

TEST(Until, StatisticsStartAtATimeOrAfterTheTransient) {
  const auto start = [](const cases::Settings& settings) {
    return cases::parsed(cases::cavity, settings).output.statistics_start;
  };
  EXPECT_EQ(start({}), std::nullopt);
  EXPECT_EQ(start({"output.statistics.start_time=auto"}), std::nullopt);
  EXPECT_EQ(start({"output.statistics.start_time=2.5"}), 2.5);
}

}  // namespace
}  // namespace lbm::io
