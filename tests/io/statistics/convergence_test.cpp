#include "io/statistics/convergence.hpp"

#include <gmock/gmock.h>

#include "tests/io/statistics/series.hpp"

namespace lbm::io {
namespace {

using testing::Process;
using testing::sampled;

/// What a run that looks about as often as the solver does would have when it stops, if it does.
std::optional<Samples> rows_at_stop(Samples values, double share) {
  for (std::size_t count = 2; count <= values.size(); count += 2 + count / 48) {
    if (!doubt_about_mean(values.first(count), share)) return values.first(count);
  }
  return std::nullopt;
}

TEST(Convergence, ASettlingSeriesStopsWithinTheShareAndNotMuchLater) {
  const std::map<std::string, std::function<double(double)>> departures{
      {"one mode", [](double t) { return -std::exp(-t / 50); }},
      {"power law", [](double t) { return 0.02 / std::sqrt(1 + t); }},
      {"overshoot", [](double t) { return std::exp(-t / 100) - 2 * std::exp(-t / 10); }},
      {"faint overshoot", [](double t) { return 0.005 * std::exp(-t / 600) - std::exp(-t / 20); }},
      {"faint slow mode", [](double t) { return -0.005 * std::exp(-t / 600) - std::exp(-t / 20); }},
      {"ringing",
       [](double t) { return 0.05 * std::exp(-t / 90) * std::sin(t) - std::exp(-t / 80); }},
      {"slow swings", [](double t) { return std::exp(-t / 100) * std::cos(t / 60); }}};
  for (const auto& entry : departures) {
    const auto values = sampled(3000, [&](double t) { return 1 + entry.second(t); });
    std::size_t arrival = values.size();
    while (std::abs(values[arrival - 1] - 1) <= 1e-3) --arrival;
    const std::optional<Samples> rows = rows_at_stop(values, 1e-3);
    ASSERT_TRUE(rows) << entry.first;
    EXPECT_NEAR(statistics_of(*rows).mean, 1, 1e-3) << entry.first;
    EXPECT_GE(rows->size(), arrival) << entry.first;
    EXPECT_LT(rows->size(), 2.5 * arrival) << entry.first;
  }
}

TEST(Convergence, ANoisySeriesStopsWithinTheShareAtLeast95PercentOfTheTime) {
  const std::vector<std::pair<Process, double>> cases{
      {{.name = "short memory", .count = 20000, .memory = 0.9}, 0.03},
      {{.name = "long memory", .count = 40000, .memory = 0.99}, 0.05},
      {{.name = "drift",
        .count = 20000,
        .memory = 0.8,
        .noise = 0.3,
        .transient = 3,
        .decay_time = 300},
       0.01},
      {{.name = "sine", .count = 20000, .noise = 0.3, .amplitude = 3, .period = 41.3}, 0.003}};
  for (const auto& [process, share] : cases) {
    std::mt19937_64 random(5);
    int within = 0;
    for (int draw = 0; draw < 60; ++draw) {
      const std::vector<double> values = process.draw(random);
      const std::optional<Samples> rows = rows_at_stop(values, share);
      within += rows && std::abs(statistics_of(*rows).mean / process.mean - 1) <= share;
    }
    EXPECT_GE(within, 57) << process.name;
  }
}

TEST(Convergence, WhatHasNoLimitNeverStops) {
  EXPECT_FALSE(rows_at_stop(sampled(3000, [](double t) { return 300 + 1e-4 * t; }), 0.01));
  EXPECT_FALSE(rows_at_stop(sampled(3000, [](double t) { return 300 + std::log(1 + t); }), 0.01));
  EXPECT_FALSE(
      rows_at_stop(sampled(3000, [](double t) { return 1 + 1e-9 * std::exp(t / 200); }), 0.01));
}

TEST(Convergence, TheDoubtSaysWhatIsMissing) {
  using ::testing::HasSubstr;
  std::mt19937_64 random(6);
  const std::vector<double> lift = Process{.noise = 1e-3, .transient = 0, .mean = 0}.draw(random);
  EXPECT_THAT(doubt_about_mean(lift, 0.01).value(), HasSubstr("may be zero"));
  const std::vector<double> drag = Process{}.draw(random);
  EXPECT_THAT(doubt_about_mean(drag, 1e-4).value(), HasSubstr("a share of 0.00"));
  EXPECT_THAT(doubt_about_mean(drag, 0.1, 2000).value(), HasSubstr("too few rows"));
  EXPECT_THAT(doubt_about_mean({}, 0.1).value(), HasSubstr("too few rows"));
}

TEST(Convergence, AnOscillationThatGrowsBeneathATransientIsSeen) {
  const auto lift = [](double growth) {
    return sampled(800, [=](double t) {
      return std::exp(-t / 100) + 1e-4 * std::exp(growth * t) * std::sin(t / 5);
    });
  };
  EXPECT_TRUE(is_swelling(lift(0.002), 1e-6));
  EXPECT_FALSE(is_swelling(lift(0.002), 1e-2));
  EXPECT_FALSE(is_swelling(lift(0), 1e-6));
  EXPECT_FALSE(is_swelling(lift(-0.002), 1e-6));
}

}  // namespace
}  // namespace lbm::io
