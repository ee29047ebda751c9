#include "io/statistics/statistics.hpp"

#include <gmock/gmock.h>

#include "io/report/spike.hpp"
#include "io/statistics/frequency.hpp"
#include "io/statistics/stationary.hpp"
#include "tests/io/statistics/series.hpp"

namespace lbm::io {
namespace {

using testing::Process;
using testing::sampled;
constexpr double whole_turn = 2 * std::numbers::pi;

// A series that gets no interval counts as a miss.
TEST(Statistics, IntervalHoldsTheTrueMean90To99PercentOfTheTime) {
  const std::vector<Process> processes{
      {.name = "few rows", .count = 100, .decay_time = 3},
      {.name = "white"},
      {.name = "a spike", .memory = 0.5, .transient = 1e4, .decay_time = 2},
      {.name = "short memory", .memory = 0.9},
      {.name = "long memory", .memory = 0.98},
      {.name = "longer memory", .count = 6000, .memory = 0.99, .decay_time = 200},
      {.name = "slow transient", .memory = 0.8, .decay_time = 200},
      {.name = "slower transient", .memory = 0.8, .transient = 3, .decay_time = 400},
      {.name = "noisy sine", .memory = 0.5, .noise = 0.3, .amplitude = 1, .period = 37.3},
      {.name = "clean sine", .memory = 0.5, .noise = 0.02, .amplitude = 1, .period = 61.7},
      {.name = "twelve periods", .memory = 0.5, .noise = 0.1, .amplitude = 1, .period = 161.7}};
  constexpr int draws = 1000;
  for (const Process& process : processes) {
    std::mt19937_64 random(1);
    int held = 0;
    for (int draw = 0; draw < draws; ++draw) {
      const Statistics found = statistics_of(process.draw(random));
      held += found.interval && std::abs(found.mean - process.mean) <= *found.interval;
    }
    RecordProperty(process.name, held);
    EXPECT_GE(held, 0.90 * draws) << process.name;
    EXPECT_LE(held, 0.99 * draws) << process.name;
  }
}

TEST(Statistics, IntervalHasTheWidthThatTheCorrelationGives) {
  const Process process{.count = 20000, .memory = 0.9, .transient = 0};
  std::mt19937_64 random(2);
  double squares = 0;
  for (int draw = 0; draw < 100; ++draw) {
    const Statistics found = statistics_of(process.draw(random), 0);
    squares += std::pow(found.interval.value_or(0), 2) / 100;
    EXPECT_NEAR(found.rms, 1, 0.07);
  }
  // The variance of such a mean is (1 + memory) / (1 - memory) / count; 2.12 is Student's quantile.
  EXPECT_NEAR(std::sqrt(squares) / (2.12 * std::sqrt(19.0 / 20000)), 1, 0.08);
}

TEST(Statistics, TakesExactlyTheSamplesFromAGivenOne) {
  const auto values = sampled(100, [](double t) { return t < 40 ? 50 : 1 + 2 * std::fmod(t, 2); });
  const Statistics found = statistics_of(values, 40);
  EXPECT_EQ(found.first, 40);
  EXPECT_DOUBLE_EQ(found.mean, 2);
  EXPECT_DOUBLE_EQ(found.rms, 1);
  EXPECT_EQ(statistics_of(values, 99).mean, 3);
}

TEST(Statistics, SaysWhyThereIsNoInterval) {
  const auto rising = [](double t) { return 300 + 1e-3 * t; };
  for (const std::size_t count : {1, 2, 31}) {
    const Statistics found = statistics_of(sampled(count, rising));
    EXPECT_EQ(found.course, Course::too_short);
    EXPECT_FALSE(found.interval);
  }
  const Statistics found = statistics_of(sampled(500, rising));
  EXPECT_EQ(found.course, Course::drifting);
  EXPECT_FALSE(found.interval);
  EXPECT_FALSE(statistics_of(sampled(500, [](double t) { return t == 450 ? NAN : 1; })).interval);
}

TEST(Statistics, AConstantIsExact) {
  const Statistics found = statistics_of(std::vector(777, 0.1));
  EXPECT_EQ(found.mean, 0.1);
  EXPECT_EQ(found.interval, 0);
  EXPECT_EQ(found.rms, 0);
  EXPECT_FALSE(found.frequency);
}

TEST(Statistics, ASettlingSeriesHasItsLimitInTheInterval) {
  const std::vector<std::function<double(double)>> courses{
      [](double t) { return 1 - std::exp(-t / 100); },
      [](double t) { return 1 + 1 / std::sqrt(1 + t); },
      [](double t) { return 1 - std::exp(-t / 100) * (1 + 0.05 * std::sin(t / 1.3)); }};
  for (const auto& course : courses) {
    for (const std::size_t count : {300, 500, 900}) {
      const Statistics found = statistics_of(sampled(count, course));
      ASSERT_EQ(found.course, Course::settling) << count;
      EXPECT_LE(std::abs(found.mean - 1), *found.interval);
      EXPECT_GE(10 * std::abs(found.mean - 1), *found.interval);
    }
  }
}

TEST(Statistics, BatchesShareTheSamplesBetweenThem) {
  EXPECT_THAT(batch_means(std::vector{3.0, 6.0, 12.0}, 2), ::testing::ElementsAre(4, 10));
}

TEST(LeadingFrequency, IsThatOfTheStrongestWave) {
  std::mt19937_64 random(3);
  for (const double period : {2.3, 7.7, 37.3, 190.0}) {
    const Process process{.noise = 0.1, .amplitude = 1, .period = period};
    std::vector<double> values = process.draw(random);
    for (std::size_t i = 0; i < values.size(); ++i)
      values[i] += 0.6 * std::sin(whole_turn * i / 19);
    EXPECT_NEAR(statistics_of(values).frequency.value_or(0) * period, 1, 0.003) << period;
  }
}

TEST(LeadingFrequency, IsFoundInAMillionRowsWhetherFastOrSlow) {
  for (const double period : {5.3, 97.0, 60000.0}) {
    const auto values =
        sampled(1'000'000, [&](double t) { return std::sin(whole_turn * t / period); });
    EXPECT_NEAR(leading_frequency(values).value_or(0) * period, 1, 0.001) << period;
  }
}

TEST(LeadingFrequency, IsSeldomSeenInNoiseAndNeverInADecay) {
  std::mt19937_64 random(4);
  for (const double memory : {0.0, 0.9, 0.99}) {
    int seen = 0;
    for (int draw = 0; draw < 200; ++draw) {
      seen += leading_frequency(Process{.memory = memory, .transient = 0}.draw(random)).has_value();
    }
    EXPECT_LE(seen, 4) << memory;
  }
  for (const double time : {10.0, 100.0, 1e4}) {
    EXPECT_FALSE(leading_frequency(sampled(500, [&](double t) { return std::exp(-t / time); })));
  }
}

TEST(Plots, LeaveOutASpikeButNotARiseFromRest) {
  const auto plot_of = [](const std::function<double(double)>& course) {
    return without_spike(
        {"", {"time"}, {}, {{"", sampled(200, std::identity()), sampled(200, course)}}});
  };
  const Plot spiked = plot_of([](double t) { return t < 3 ? 80 - 70 * t : 1.4; });
  EXPECT_EQ(spiked.series[0].x.front(), 3);
  EXPECT_EQ(spiked.series[0].y, std::vector(197, 1.4));
  EXPECT_THAT(spiked.x.label, ::testing::HasSubstr("spike"));
  const Plot rising = plot_of([](double t) { return 1 - std::exp(-t / 3); });
  EXPECT_EQ(rising.series[0].x.size(), 200);
  EXPECT_EQ(rising.x.label, "time");
}

}  // namespace
}  // namespace lbm::io
