#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>

#include "solver/observers/stencil.hpp"
#include "solver/observers/timetable.hpp"

namespace lbm::solver {
namespace {

using FieldAt = std::function<double(const io::Vector3&)>;
using Unit = io::Schedule::Unit;

io::Vector3 centre_in_cells(const comm::Index3& cell) {
  return {static_cast<double>(cell[0]), static_cast<double>(cell[1]), static_cast<double>(cell[2])};
}

std::optional<double> probed(const FieldAt& field, const io::Vector3& point, int dimensions,
                             const std::function<std::int64_t(const io::Vector3&)>& flags) {
  Surroundings around{stencil_reach(point, dimensions)};
  comm::for_each_cell(around.box, [&](const comm::Index3& cell) {
    around.flags.push_back(flags(centre_in_cells(cell)));
  });
  const Stencil stencil = stencil_at(point, around);
  double sum = 0;
  for (const StencilTerm& term : stencil) {
    EXPECT_EQ(flags(centre_in_cells(term.cell)) & Surroundings::solid, 0);
    sum += term.weight * field(centre_in_cells(term.cell));
  }
  return stencil.empty() ? std::nullopt : std::optional(sum);
}

double quadratic(const io::Vector3& p) {
  return 1 + p[0] - 2 * p[1] + 0.5 * p[2] + 0.1 * p[0] * p[0] - 0.2 * p[0] * p[1] +
         0.3 * p[1] * p[2];
}

TEST(Stencil, IsExactForAQuadraticOnACurvedSurfaceFromEitherSide) {
  constexpr double radius = 9.3;
  for (const int dimensions : {2, 3}) {
    for (const bool hollow : {false, true}) {
      const auto flags = [&](const io::Vector3& p) {
        return (std::hypot(p[0], p[1], p[2]) <= radius) != hollow ? Surroundings::solid : 0;
      };
      for (int degrees = 1; degrees < 360; degrees += 7) {
        const double angle = degrees * std::numbers::pi / 180;
        const double tilt = dimensions == 3 ? 0.4 : 0;
        const io::Vector3 point{radius * std::cos(angle) * std::cos(tilt),
                                radius * std::sin(angle) * std::cos(tilt), radius * std::sin(tilt)};
        // Where a surface clips no corner the stencil is linear, and x^2 / 10 errs by up to 1/40.
        const double error = probed(quadratic, point, dimensions, flags).value() - quadratic(point);
        const double within = point[0] - std::floor(point[0]);
        EXPECT_TRUE(std::abs(error) < 1e-10 ||
                    std::abs(error - 0.1 * within * (1 - within)) < 1e-10)
            << dimensions << "D, " << degrees << " degrees: " << error;
      }
      EXPECT_EQ(probed(quadratic, {hollow ? 12.0 : 3.0, 0.5, 0}, dimensions, flags), std::nullopt);
    }
  }
}

TEST(Stencil, KeepsToItsOwnSideOfASheet) {
  const auto flags = [](const io::Vector3& p) { return p[0] == 0 ? 2 : p[0] == 1 ? 1 : 0; };
  const FieldAt jump = [](const io::Vector3& p) { return quadratic(p) + (p[0] > 0.5 ? 100 : 0); };
  for (const io::Vector3& point : {io::Vector3{0.4, 0.3, 0}, io::Vector3{0.6, 0.3, 0}}) {
    EXPECT_NEAR(probed(jump, point, 2, flags).value(), jump(point), 1e-10);
  }
}

TEST(Stencil, FollowsAGapOneCellWide) {
  const auto flags = [](const io::Vector3& p) { return p[1] == 0 ? 0 : Surroundings::solid; };
  EXPECT_NEAR(probed(quadratic, {0.3, 0.4, 0}, 2, flags).value(), quadratic({0.3, 0, 0}), 1e-10);
}

TEST(Timetable, CountsSimulatedTimeFromStepZeroWithoutDrift) {
  const Timetable timetable({Unit::time, 1}, 0.3);
  std::vector<std::int64_t> due;
  for (std::int64_t step = 0; step <= 20; ++step) {
    if (timetable.is_due(step, 0)) due.push_back(step);
  }
  EXPECT_EQ(due, (std::vector<std::int64_t>{0, 4, 7, 10, 14, 17, 20}));
  EXPECT_EQ(timetable.next_after(9'999'999'998), 10'000'000'000);
  EXPECT_EQ(Timetable({Unit::time, 1e-9}, 1).next_after(5), 6);
}

TEST(Timetable, CountsMinutesFromTheEndOfTheLastOutput) {
  Timetable timetable({Unit::minutes, 2}, 1);
  timetable.mark_done(30);
  EXPECT_FALSE(timetable.is_due(1, 149));
  EXPECT_TRUE(timetable.is_due(1, 150));
  EXPECT_FALSE(Timetable({Unit::at_end}, 1).is_due(0, 1e9));
}

}  // namespace
}  // namespace lbm::solver
