#include <fmt/format.h>
#include <gtest/gtest.h>

#include <cmath>

#include "codegen/expression/instructions.hpp"
#include "codegen/expression/passes.hpp"
#include "codegen/model/cell_model.hpp"
#include "codegen/model/marching.hpp"

namespace lbm::codegen {
namespace {

// By the squared length of the velocity (Qian, d'Humieres & Lallemand, Europhys. Lett. 17, 1992; He
// & Luo, Phys. Rev. E 56, 1997).
TEST(Lattices, HaveThePublishedWeights) {
  const std::map<std::string, std::array<double, 4>> published{
      {"D2Q9", {4.0 / 9, 1.0 / 9, 1.0 / 36}},
      {"D3Q15", {2.0 / 9, 1.0 / 9, 0, 1.0 / 72}},
      {"D3Q19", {1.0 / 3, 1.0 / 18, 1.0 / 36}},
      {"D3Q27", {8.0 / 27, 2.0 / 27, 1.0 / 54, 1.0 / 216}},
      {"D2Q5", {1.0 / 3, 1.0 / 6}},
      {"D3Q7", {1.0 / 4, 1.0 / 8}}};
  for (const auto& [name, weights] : published) {
    const Lattice& lattice = lattice_named(name);
    EXPECT_EQ(lattice.size(), std::stoi(name.substr(3)));
    EXPECT_DOUBLE_EQ(lattice.sound_speed_squared, name == "D3Q7" ? 1.0 / 4 : 1.0 / 3);
    for (int q = 0; q < lattice.size(); ++q) {
      const auto [x, y, z] = lattice.velocities[q];
      EXPECT_DOUBLE_EQ(lattice.weights[q], weights.at(x * x + y * y + z * z)) << name;
      EXPECT_EQ(lattice.index_of({-x, -y, -z}), opposite(q)) << name;
    }
  }
}

Physics flow_physics(const std::string& lattice, const std::string& collision) {
  return {lattice_named(lattice).dimensions, FlowPhysics{lattice, collision, 0.6}};
}

std::string element(const char* array, int index) { return fmt::format("{}[{}]", array, index); }

TEST(Collisions, KeepMassAndAddTheForceToTheMomentum) {
  for (const std::string& name : flow_lattice_names()) {
    for (const std::string& collision : collision_names()) {
      if (lattice_objection(collision, name)) continue;
      const Lattice& lattice = lattice_named(name);
      Physics physics = flow_physics(name, collision);
      physics.flow->acceleration = {1e-3, -2e-3, 3e-3};
      physics.flow->smagorinsky = 0.2;
      Numbers before;
      for (int q = 0; q < lattice.size(); ++q)
        before[element("in", q)] = 0.01 * std::sin(q * q + 1);
      const Numbers after =
          evaluate(form_fma(simplify(derive_collision(physics, Storage::populations))), before);

      double density = 1;
      double mass_gain = 0;
      std::array<double, 3> momentum_gain{};
      for (int q = 0; q < lattice.size(); ++q) {
        const double gain = after.at(element("out", q)) - before[element("in", q)];
        density += before[element("in", q)];
        mass_gain += gain;
        for (int axis = 0; axis < 3; ++axis)
          momentum_gain[axis] += gain * lattice.velocities[q][axis];
      }
      EXPECT_NEAR(mass_gain, 0, 1e-16) << name << collision;
      for (int axis = 0; axis < lattice.dimensions; ++axis) {
        EXPECT_NEAR(momentum_gain[axis], density * physics.flow->acceleration[axis], 1e-16)
            << name << collision;
      }
    }
  }
}

// A Gaussian without correlations is a product of one-dimensional distributions, each with the mean
// u and the variance 1/3.
TEST(Collisions, TheCumulantEquilibriumIsAProduct) {
  const Lattice& lattice = lattice_named("D3Q27");
  const std::array<double, 3> u{0.1, -0.05, 0.2};
  const Numbers state =
      evaluate(derive_equilibrium(flow_physics("D3Q27", "cumulant"), Storage::populations),
               {{"value[0]", 0.03}, {"value[1]", u[0]}, {"value[2]", u[1]}, {"value[3]", u[2]}});
  for (int q = 0; q < lattice.size(); ++q) {
    double expected = 1.03;
    for (int axis = 0; axis < 3; ++axis) {
      const int c = lattice.velocities[q][axis];
      const double second = 1.0 / 3 + u[axis] * u[axis];
      expected *= c == 0 ? 1 - second : (second + c * u[axis]) / 2;
    }
    EXPECT_NEAR(state.at(element("state", q)) + lattice.weights[q], expected, 1e-15);
  }
}

int operations(const Routine& routine, bool eliminate_common = true) {
  return count_operations(form_fma(simplify(routine, eliminate_common)));
}

TEST(OperationCounts, StayUnderTheirCeilings) {
  struct Ceiling {
    const char* lattice;
    const char* collision;
    int populations;
    int moments;  // Rebuilding, marching and colliding.
  };
  for (const Ceiling& ceiling :
       {Ceiling{"D2Q9", "trt", 85}, Ceiling{"D3Q15", "trt", 120}, Ceiling{"D3Q19", "bgk", 132},
        Ceiling{"D3Q19", "trt", 135}, Ceiling{"D3Q27", "trt", 270},
        Ceiling{"D3Q19", "regularized", 125, 125}, Ceiling{"D3Q19", "recursive", 170, 170},
        Ceiling{"D3Q27", "cumulant", 325, 325}}) {
    SCOPED_TRACE(fmt::format("{} {}", ceiling.lattice, ceiling.collision));
    const Physics physics = flow_physics(ceiling.lattice, ceiling.collision);
    const Routine collision = derive_collision(physics, Storage::populations);
    EXPECT_LE(operations(collision), ceiling.populations);
    EXPECT_LE(operations(collision), operations(collision, false));
    if (ceiling.moments == 0) continue;
    EXPECT_LE(operations(derive_rebuilding(*physics.flow)) +
                  operations(derive_marching(ceiling.lattice)) +
                  operations(derive_collision(physics, Storage::moments)),
              ceiling.moments);
  }
}

TEST(Objections, NameTheRemedy) {
  EXPECT_NE(storage_objection("trt", Storage::moments).value_or("").find("regularized"),
            std::string::npos);
  EXPECT_NE(lattice_objection("cumulant", "D3Q19").value_or("").find("D3Q27"), std::string::npos);
  EXPECT_FALSE(storage_objection("recursive", Storage::moments));
  EXPECT_FALSE(lattice_objection("cumulant", "D2Q9"));
}

}  // namespace
}  // namespace lbm::codegen
