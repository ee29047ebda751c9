#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <thread>

#include "tests/io/case/cases.hpp"

namespace lbm::testing::cases {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

io::Formula field_of(const std::string& formula) {
  return parsed(cube, {"constants={a: -2, b: a^2}", "initial.pressure='" + formula + "'",
                       "fluid.density=b"})
      .initial.pressure;
}

TEST(CaseFormula, FollowsTheUsualRules) {
  for (const auto& [formula, value] :
       std::vector<std::pair<std::string, double>>{{"3*-2+1", -5},
                                                   {"-2^2", -4},
                                                   {"a^2", 4},
                                                   {"1 - a", 3},
                                                   {"2^3^2", 512},
                                                   {"2**-1", 0.5},
                                                   {"8/4/2", 1},
                                                   {"1/2", 0.5},
                                                   {"pi", std::numbers::pi},
                                                   {"0.5 && 1", 1},
                                                   {".5e1 + 010", 15},
                                                   {"log(exp (1))", 1},
                                                   {"mod(-1, 3)", 2},
                                                   {"max(1, b, 3) + min(a, 0)", 2},
                                                   {"1 < 2 && 2 <= 1 ? 7 : sign(a)", -1},
                                                   {"atan2(0, -1)", std::numbers::pi}}) {
    EXPECT_TRUE(field_of(formula).is_constant());
    EXPECT_EQ(field_of(formula)({}), value) << formula;
  }
  EXPECT_EQ(field_of("x + 10*y + 100*z")({1, 2, 3}), 321);
}

TEST(CaseFormula, NamesThePointWhereItIsNotFinite) {
  EXPECT_THAT(complaint_of([] {
                field_of("1/x")({0, 2, 3});
              }),
              HasSubstr("initial.pressure: the formula is not finite at x = 0, y = 2, z = 3"));
  const io::Case setup = parsed(cavity, {"boundaries.y_max.time_factor=sqrt(1-t)"});
  EXPECT_THAT(complaint_of([&] { setup.faces[3][0].boundary.time_factor(2); }),
              HasSubstr("y_max.time_factor: the formula is not finite at t = 2"));
}

TEST(CaseFormula, NoiseIsUniformAndIndependentBetweenComponents) {
  const io::Case setup = parsed(cube, {"initial.velocity=[noise(), noise(), 0]"});
  const auto count = static_cast<double>(comm::product(setup.domain.cells));
  double mean = 0;
  double square = 0;
  double cross = 0;
  comm::for_each_cell({{}, setup.domain.cells}, [&](const comm::Index3& cell) {
    const io::Vector3 point = setup.domain.centre_of(cell);
    const double u = setup.initial.velocity[0](point);
    ASSERT_LE(std::abs(u), 1);
    mean += u / count;
    square += u * u / count;
    cross += u * setup.initial.velocity[1](point) / count;
  });
  // Four standard errors.
  EXPECT_NEAR(mean, 0, 4 * std::sqrt(1 / 3.0 / count));
  EXPECT_NEAR(square, 1 / 3.0, 4 * std::sqrt(4 / 45.0 / count));
  EXPECT_NEAR(cross, 0, 4 * std::sqrt(1 / 9.0 / count));
  EXPECT_EQ(field_of("noise()")({0, 1, 2}), field_of("noise()")({-0.0, 1, 2}));
  EXPECT_NE(field_of("noise(1)")({0, 1, 2}), field_of("noise(2)")({0, 1, 2}));
  EXPECT_NE(field_of("noise() - noise()")({0, 1, 2}), 0);
}

TEST(CaseFormula, ThreadsDoNotDisturbEachOther) {
  const io::Formula formula = field_of("x*y + z");
  std::array<int, 4> wrong{};
  std::vector<std::jthread> threads;
  threads.reserve(wrong.size());
  for (int id = 0; id < 4; ++id) {
    threads.emplace_back([&, id] {
      for (int i = 0; i < 200'000; ++i) wrong[id] += formula({1.0 * id, 1.0 * i, 1}) != id * i + 1;
    });
  }
  threads.clear();
  EXPECT_THAT(wrong, ElementsAre(0, 0, 0, 0));
}

}  // namespace
}  // namespace lbm::testing::cases
