#include "io/case/reader/read_case.hpp"

#include <gmock/gmock.h>

#include <numbers>

#include "tests/io/case/cases.hpp"

namespace lbm::testing::cases {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Unit = io::Schedule::Unit;
using Type = io::Boundary::Type;

const std::string tunnel = R"yaml(constants: {U: 0.3, H: 1/2, D: H/5}
domain: {size: [2, H, H], origin: [-0.5, 0, 0], spacing: 0.025, periodic: [z], decomposition: [2, 1, 1]}
fluid: {viscosity: 1e-5/3, density: 998, acceleration: [0, -9.81, 0]}
reference: {velocity: U/2, area: pi*D^2/4}
method: {collision: cumulant, precision: half, storage: moments, turbulence: {model: smagorinsky, constant: 0.17, prandtl: 0.7}}
initial: {velocity: [0.01*noise(), 0.01*noise(), 0], pressure: 2*x}
scalars:
  'T: "°C"': {diffusivity: 0.01, initial: 20, source: x*y, buoyancy: {gravity: [0, -9.81, 0], expansion: 2e-4, reference: 20}}
  "no": {diffusivity: 0.02}
boundaries:
  x_min:
    - {name: jet, where: y > 0.1, type: velocity, velocity: [4*U*y*(H-y)/H^2, 0, 0], time_factor: {table: pulse.csv, period: 1}, scalars: {"no": {value: 1}}}
  x_max: {type: pressure, pressure: 5, sponge: 0.25, time_factor: "min(t, 1)"}
  y_min: slip
bodies:
  ball: {shape: sphere, center: [0, 0.2, 0.2], radius: D/2, torque_center: [0, 0, 0]}
  rod: {shape: cylinder, center: [1, 0.2, 0.2], radius: D, axis: [0, 3, 4], length: 0.3, surface: staircase, boundary: {scalars: {"no": {flux: -2}}}}
  "1.5": {shape: box, min: [0, 0, 0], max: [0.1, 0.2, 0.3], invert: false, boundary: {type: pressure}}
  wing: {shape: mesh, file: wing.stl, scale: 0.001, rotate: [0, 0, 10], translate: [1, 0, 0]}
  rock: {shape: voxels, file: rock.raw, cells: [2, 3, 4], dtype: UInt16, solid: {min: 7}, invert: yes}
run: {steps: 1e6, steady: 1e-7, max_minutes: 90}
output:
  directory: results
  monitor: {every_time: 0.1}
  forces: false
  fields: {every_minutes: 5, quantities: [vorticity, "no"], region: {min: [0, 0.1, 0.26], max: [9, 0.2, 0.26]}, stride: [2, 1, 1]}
  images: [{quantity: ux, plane: {y: 0.3}, range: [-1, 1]}, {every_steps: 50}]
  probes:
    line: {from: [-0.5, 0, 0], to: [1.5, H, 0], points: 5}
    pair: {every_steps: 1, at: [[0, 0, 0], [1, 0.25, 0.5]]}
  averages: {start_time: 2, write: {every_steps: 1000}}
checkpoint: {every_steps: 500, keep: 3}
)yaml";

class TunnelCase : public ::testing::Test {
 protected:
  io::Case read(const Settings& settings = {}) const { return io::read_case(file, settings); }

  std::vector<std::string> changes(const Settings& settings) const {
    return io::physics_changes(physics, io::physics_of(read(settings)));
  }

  Folder folder;
  std::filesystem::path pulse = folder.write("pulse.csv", "t,q\n0,1\n0.5,3\n");
  std::filesystem::path wing = folder.write("wing.stl", "a");
  std::filesystem::path rock = folder.write("rock.raw", "b");
  std::filesystem::path file = folder.write("tunnel.yaml", tunnel);
  io::Case setup = read();
  std::string physics = io::physics_of(setup);
};

TEST(CaseDefaults, FillInTheSmallestCase) {
  const io::Case setup = io::parse_case(cavity, "some/cavity.yaml");
  EXPECT_EQ(setup.domain.dimensions, 2);
  EXPECT_THAT(setup.domain.cells, ElementsAre(128, 128, 1));
  EXPECT_EQ(setup.domain.spacing, 1.0 / 128);
  EXPECT_EQ(setup.fluid->viscosity, 0.01);
  EXPECT_EQ(setup.method.lattice, "D2Q9");
  EXPECT_EQ(setup.method.collision, "trt");
  EXPECT_EQ(setup.method.precision, codegen::Precision::f32);
  EXPECT_FALSE(setup.method.storage);
  EXPECT_EQ(setup.method.lattice_velocity, 0.05);
  EXPECT_EQ(setup.method.max_velocity, 1);
  EXPECT_TRUE(setup.faces[0].at(0).boundary.is_resting_wall());
  EXPECT_EQ(setup.faces[3].at(0).boundary.velocity[0]({}), 1);
  EXPECT_TRUE(setup.faces[4].empty());
  EXPECT_EQ(setup.output.directory, "output/cavity");
  EXPECT_EQ(setup.output.monitor->every, 100);
  EXPECT_FALSE(setup.output.forces);
  EXPECT_FALSE(setup.output.averages);
  EXPECT_THAT(setup.output.fields->quantities, ElementsAre("velocity", "pressure"));
  EXPECT_EQ(setup.output.fields->schedule.unit, Unit::at_end);
  EXPECT_EQ(setup.output.fields->grid.region.volume(), 128 * 128);
  EXPECT_EQ(setup.output.images.at(0).quantity, "speed");
  EXPECT_EQ(setup.checkpoint->schedule.unit, Unit::minutes);
  EXPECT_EQ(setup.checkpoint->schedule.every, 30);
  EXPECT_EQ(setup.checkpoint->keep, 2);
  EXPECT_EQ(setup.place_of("boundaries.y_max.sponge"),
            "some/cavity.yaml:5: boundaries.y_max.sponge");
  EXPECT_EQ(parsed(cube).method.lattice, "D3Q19");
  EXPECT_FALSE(parsed(cube).method.max_velocity);
}

TEST(CaseDefaults, PureDiffusionShowsItsScalar) {
  const io::Case setup = parsed(conduction);
  EXPECT_FALSE(setup.fluid);
  EXPECT_EQ(setup.method.relaxation_time, 1);
  EXPECT_THAT(setup.output.fields->quantities, ElementsAre("T"));
  EXPECT_EQ(setup.output.images.at(0).quantity, "T");
  EXPECT_EQ(parsed(setup.resolved_yaml).resolved_yaml, setup.resolved_yaml);
}

TEST(CaseDefaults, MaxVelocityIsTheLargestPrescribedSpeed) {
  const auto speed = [](const Settings& settings) {
    return parsed(cube, settings).method.max_velocity.value_or(0);
  };
  EXPECT_EQ(speed({"reference.velocity=2", "initial.velocity=[3, 0, 4]"}), 5);
  EXPECT_EQ(speed({"reference.velocity=7", "initial.velocity=[3, 0, 4]"}), 7);
  EXPECT_EQ(speed({"initial.velocity=[sin(pi*x)*cos(pi*y), -cos(pi*x)*sin(pi*y), 0]"}), 1);
  EXPECT_NEAR(speed({"initial.velocity=[sin(32*pi*z), 0, 0]"}), 1, 1e-3);
  EXPECT_EQ(
      speed({"boundaries.x_min={type: velocity, velocity: [3*y*(2-y), 0, 0], time_factor: 9}"}), 3);
  EXPECT_EQ(speed({"boundaries.x_min=[{where: y <= 1, type: velocity, velocity: [y, 0, 0]}]"}), 1);

  const std::string spin = "bodies.b.boundary={type: wall, velocity: [-10*(y-1), 10*(x-2), 0]}";
  const std::string rod = "bodies.b={shape: cylinder, center: [2, 1, 9], radius: 0.25}";
  EXPECT_EQ(speed({rod, spin}), 2.5);
  EXPECT_EQ(speed({"bodies.b={shape: sphere, center: [2, 1, 0.5], radius: 0.3}", spin}), 3);
  EXPECT_EQ(speed({"bodies.b={shape: box, min: [1.7, 0.6, 0], max: [2, 1, 1]}", spin}), 5);
  const Folder folder;
  const std::filesystem::path plate = folder.write(
      "plate.stl",
      "solid\nfacet outer loop vertex 0 0 0 vertex 3 0 0 vertex 0 4 0 endloop endfacet endsolid");
  EXPECT_EQ(speed({"bodies.b={shape: mesh, scale: 0.1, translate: [2, 1, 0.5]}",
                   "bodies.b.file=" + plate.string(), spin}),
            4);
  // The vortex is singular inside the rod, where there is no fluid.
  EXPECT_EQ(speed({rod, "initial.velocity=[0, '1/hypot(x-2, y-1)', 0]"}), 4);
}

TEST_F(TunnelCase, ReadsTheFlow) {
  EXPECT_THAT(setup.domain.cells, ElementsAre(80, 20, 20));
  EXPECT_THAT(setup.domain.periodic, ElementsAre(false, false, true));
  EXPECT_THAT(*setup.domain.decomposition, ElementsAre(2, 1, 1));
  EXPECT_EQ(setup.fluid->viscosity, 1e-5 / 3);
  EXPECT_EQ(setup.fluid->density, 998);
  EXPECT_EQ(setup.fluid->acceleration[1]({}), -9.81);
  EXPECT_DOUBLE_EQ(*setup.reference.area, std::numbers::pi / 400);
  EXPECT_EQ(setup.method.lattice, "D3Q27");
  EXPECT_EQ(setup.method.precision, codegen::Precision::f16);
  EXPECT_EQ(setup.method.storage, codegen::Storage::moments);
  EXPECT_EQ(setup.method.max_velocity, 0.3);
  EXPECT_EQ(setup.method.turbulence->constant, 0.17);
  EXPECT_EQ(setup.method.turbulence->prandtl, 0.7);
  EXPECT_EQ(setup.initial.pressure({4, 0, 0}), 8);
  EXPECT_EQ(setup.scalars.at(0).name, "T: \"°C\"");
  EXPECT_EQ(setup.scalars.at(0).source({2, 3, 0}), 6);
  EXPECT_EQ(setup.scalars.at(0).buoyancy->expansion, 2e-4);
  EXPECT_EQ(setup.run.steps, 1'000'000);
  EXPECT_EQ(setup.run.steady, 1e-7);
  EXPECT_EQ(setup.run.max_minutes, 90);
}

TEST_F(TunnelCase, ReadsTheFaces) {
  const io::Face& inlet = setup.faces[0];
  ASSERT_EQ(inlet.size(), 2);
  EXPECT_EQ(inlet[0].name, "jet");
  EXPECT_EQ(inlet[0].where({0, 0.05, 0}), 0);
  EXPECT_EQ(inlet[0].boundary.type, Type::velocity);
  EXPECT_EQ(inlet[0].boundary.velocity[0]({0, 0.25, 0}), 0.3);
  EXPECT_EQ(inlet[0].boundary.time_factor(0.125), 1.5);
  EXPECT_EQ(inlet[0].boundary.time_factor(7.875), 1.5);  // On the way back to the first row.
  EXPECT_EQ(inlet[0].boundary.scalars.at(0).kind, io::ScalarCondition::Kind::natural);
  EXPECT_EQ(inlet[0].boundary.scalars.at(1).kind, io::ScalarCondition::Kind::value);
  EXPECT_TRUE(inlet[1].boundary.is_resting_wall());
  EXPECT_EQ(inlet[1].boundary.scalars.size(), 2);
  const io::Boundary& outlet = setup.faces[1].at(0).boundary;
  EXPECT_EQ(outlet.pressure({}), 5);
  EXPECT_EQ(outlet.sponge, 0.25);
  EXPECT_EQ(outlet.time_factor(0.5), 0.5);
  EXPECT_EQ(setup.faces[2].at(0).boundary.type, Type::slip);
  EXPECT_TRUE(setup.faces[5].empty());
}

TEST_F(TunnelCase, ReadsTheBodies) {
  ASSERT_EQ(setup.bodies.size(), 5);
  EXPECT_EQ(std::get<io::Sphere>(setup.bodies[0].shape).radius, 0.05);
  EXPECT_TRUE(setup.bodies[0].torque_center);
  EXPECT_FALSE(setup.bodies[0].staircase);
  EXPECT_THAT(std::get<io::Cylinder>(setup.bodies[1].shape).axis, ElementsAre(0, 0.6, 0.8));
  EXPECT_TRUE(setup.bodies[1].staircase);
  EXPECT_EQ(setup.bodies[1].boundary.scalars.at(1).kind, io::ScalarCondition::Kind::flux);
  EXPECT_EQ(setup.bodies[1].boundary.scalars.at(1).amount({}), -2);
  EXPECT_THAT(std::get<io::Cuboid>(setup.bodies[2].shape).max, ElementsAre(0.1, 0.2, 0.3));
  const auto& mesh = std::get<io::MeshFile>(setup.bodies[3].shape);
  EXPECT_EQ(mesh.file, wing);
  EXPECT_THAT(mesh.scale, ElementsAre(0.001, 0.001, 0.001));
  EXPECT_THAT(mesh.rotate, ElementsAre(0, 0, 10));
  const auto& voxels = std::get<io::VoxelFile>(setup.bodies[4].shape);
  EXPECT_EQ(voxels.dtype, "uint16");
  EXPECT_EQ(voxels.solid_min, 7);
  EXPECT_GT(voxels.solid_max, 1e300);
  EXPECT_THAT(voxels.origin, ElementsAre(-0.5, 0, 0));
  EXPECT_THAT(voxels.spacing, ElementsAre(0.025, 0.025, 0.025));
  EXPECT_TRUE(setup.bodies[4].staircase && setup.bodies[4].invert);
}

TEST_F(TunnelCase, ReadsTheOutputs) {
  const io::Output& output = setup.output;
  EXPECT_EQ(output.directory, "results");
  EXPECT_EQ(output.monitor->unit, Unit::time);
  EXPECT_FALSE(output.forces);
  EXPECT_EQ(output.fields->schedule.unit, Unit::minutes);
  EXPECT_THAT(output.fields->grid.region.low, ElementsAre(20, 4, 10));
  EXPECT_THAT(output.fields->grid.region.high, ElementsAre(80, 8, 11));
  EXPECT_THAT(output.fields->grid.stride, ElementsAre(2, 1, 1));
  EXPECT_EQ(output.images.at(0).slice.normal, 1);
  EXPECT_EQ(output.images.at(0).slice.layer, 12);
  EXPECT_EQ(output.images.at(1).slice.normal, 2);
  EXPECT_EQ(output.images.at(1).slice.layer, 10);
  EXPECT_THAT(output.probes.at(0).points.at(1), ElementsAre(0, 0.125, 0));
  EXPECT_THAT(output.probes.at(0).points.at(4), ElementsAre(1.5, 0.5, 0));
  EXPECT_EQ(output.probes.at(1).points.size(), 2);
  EXPECT_EQ(output.averages->sample.every, 10);
  EXPECT_EQ(output.averages->write.every, 1000);
  EXPECT_EQ(setup.checkpoint->keep, 3);
}

TEST_F(TunnelCase, ResolvedCaseRunsAgainFromAnyFolder) {
  const io::Case again = io::parse_case(setup.resolved_yaml, "/elsewhere/case.yaml");
  EXPECT_EQ(again.resolved_yaml, setup.resolved_yaml);
  EXPECT_EQ(io::physics_of(again), physics);
  EXPECT_EQ(again.fluid->viscosity, setup.fluid->viscosity);
  EXPECT_EQ(again.initial.velocity[1]({1, 2, 3}), setup.initial.velocity[1]({1, 2, 3}));
  EXPECT_EQ(again.output.directory, "output/case");
  EXPECT_THAT(setup.resolved_yaml, HasSubstr("lattice: D3Q27"));
}

TEST_F(TunnelCase, PhysicsIgnoresWhatARestartMayChange) {
  folder.write("copy.stl", "a");
  EXPECT_THAT(
      changes({"run.time=4", "output.monitor=false", "checkpoint=false", "method.precision=double",
               "method.storage=auto", "domain.decomposition=null", "constants.U=3e-1",
               "fluid.density=2*499", "method.lattice=d3q27", "initial.pressure=2.0 * x",
               "boundaries.y_min={type: slip}", "bodies.wing.file=copy.stl"}),
      ElementsAre());
}

TEST_F(TunnelCase, PhysicsNamesWhatChanged) {
  EXPECT_THAT(changes({"fluid.density=1"}), ElementsAre("fluid.density: was 998, is now 1"));
  EXPECT_THAT(changes({"bodies.rod.length=null"}),
              ElementsAre("bodies.rod.length: was 0.3, is now not given"));
  EXPECT_THAT(changes({"constants.U=0.4"}),
              ::testing::Contains(HasSubstr("boundaries.x_min.0.velocity")));
  EXPECT_THAT(changes({"bodies.ball=null",
                       "bodies.ball={shape: sphere, center: [0, 0.2, 0.2], "
                       "radius: D/2, torque_center: [0, 0, 0]}"}),
              ElementsAre(HasSubstr("bodies: was [\"ball\", ")));
  folder.write("wing.stl", "c");
  EXPECT_THAT(changes({}), ElementsAre(HasSubstr("bodies.wing.file: was content ")));
}

TEST_F(TunnelCase, SettingsReachEveryValue) {
  const io::Case changed =
      read({"boundaries.x_min[0].name=a=b", "domain.origin.0=-0.5+0", "bodies.'1.5'.invert=true",
            "domain.cells=[40, 10, 10]", "output.forces.every_steps=3", "checkpoint.every_time=2",
            "run.time=1", "run.steps=7"});
  EXPECT_EQ(changed.faces[0][0].name, "a=b");
  EXPECT_TRUE(changed.bodies[2].invert);
  EXPECT_EQ(changed.domain.spacing, 0.05);
  EXPECT_EQ(changed.output.forces->every, 3);
  EXPECT_EQ(changed.checkpoint->schedule.unit, Unit::time);
  EXPECT_EQ(changed.run.steps, 7);
  EXPECT_FALSE(changed.run.time);
}

}  // namespace
}  // namespace lbm::testing::cases
