#include <gtest/gtest.h>

#include "tests/io/case/cases.hpp"

namespace lbm::testing::cases {
namespace {

/// The complaint starts with `start` and goes on to say `remedy`.
void expect_complaint(const std::string& said, const std::string& start,
                      const std::string& remedy) {
  EXPECT_TRUE(said.starts_with(start) && said.find(remedy, start.size()) != std::string::npos)
      << "expected: " << start << " ... " << remedy << "\n     got: " << said;
}

struct Refusal {
  const char* input;
  const char* start;
  const char* remedy;
};

/// Each input is one or more settings, parted by " & ".
void expect_refused_settings(const std::string& text, std::initializer_list<Refusal> refusals) {
  for (const auto& [input, start, remedy] : refusals) {
    Settings settings{input};
    if (const std::size_t cut = settings[0].find(" & "); cut != std::string::npos) {
      settings = {settings[0].substr(0, cut), settings[0].substr(cut + 3)};
    }
    expect_complaint(complaint(text, settings), std::string("case.yaml, --set: ") + start, remedy);
  }
}

TEST(CaseComplaint, ExplainsAnImageThatCannotBeDrawn) {
  expect_refused_settings(
      cavity,
      {{"output.images={view: auto}", "output.images.view: ", "2D"},
       {"output.images={mean: true}", "output.images.mean: ", "output.averages"},
       {"output.images={film: a.mp4}", "output.images.film: ", "every_time"},
       {"output.images={film: a.gif, every_steps: 1}", "output.images.film: ", ".mp4"},
       {"output.images={film: ../a.png, every_steps: 1}", "output.images.film: ", "plain name"},
       {"bodies.a={shape: voxels, array: a}", "bodies.a.array: ", "Python"}});
  expect_refused_settings(
      cube, {{"output.images={isosurface: speed}", "output.images.isosurface: ", "view: auto"},
             {"output.images={view: side}", "output.images.view: ", "from"},
             {"output.images={view: {from: [1, 1, 1], to: [1, 1, 1]}}",
              "output.images.view.to: ", "looks at"},
             {"output.images={view: auto, plane: x}", "output.images.plane: ", "whole region"},
             {"output.images={view: auto, size: [1e5, 100]}", "output.images.size", "4096"},
             {"output.images={view: auto, surface: pressure}", "output.images.surface: ", "none"},
             {"output={averages: true, images: {view: auto, mean: true}}",
              "output.images.mean: ", "no isosurface"},
             {"output={averages: {region: {max: [4, 2, 0.2]}}, images: {mean: true}}",
              "output.images.mean: ", "widen"}});
}

TEST(CaseComplaint, GivesTheLineOfASlipInTheText) {
  for (const auto& [input, start, remedy] : std::initializer_list<Refusal>{
           {"method:\n\tcollision: bgk", "8: \"collision\" is indented with a tab", "spaces"},
           {"method:\n\u00a0 collision: bgk", "8: ", "no-break space"},
           {"method:\n  colision: bgk", "8: method.colision: unknown key", "mean collision?"},
           {"method:\n  tau: 1", "8: method.tau: unknown key", "mean relaxation_time?"},
           {"method:\u00a0{}", "7: \"method\" has a no-break space", "plain spaces"},
           {"```", "7: ", "Markdown"},
           {"Method: {}", "7: Method: unknown key", "mean method?"},
           {"method:\ncollision: bgk", "8: collision: unknown key", "indentation"},
           {"method: {collision:bgk}", "7: method.collision:bgk: ", "space after the colon"},
           {"method:\n  collision = bgk", "7: method: expected keys", "colon"},
           {"method:\n  collision:", "8: method.collision: has no value", "give one"},
           {"run: {time: 1}", "7: run: given twice, first on line 6", "keep one"},
           {"method:\n  lattice_velocity: 0,1", "8: method.lattice_velocity: ", "decimal comma"},
           {"method: {lattice_velocity: 0,1}", "7: method.lattice_velocity: ", "decimal comma"},
           {"initial: {velocity: [0,1, 0]}", "7: initial.velocity: ", "decimal comma"},
           {"initial: {velocity: [max(x, y), 0]}", "7: initial.velocity: ", "quotes"},
           {"initial: {velocity: [1, 0}\n\n", "7: initial.velocity: ", "bracket"},
           {"initial:\n  pressure: x > 0 ? 1 : 0", "8: initial", "quotes"},
           {"output:\n  directory: \"out\ncheckpoint: false\n", "8: output", "never closed"},
           {"output: {directory: \"C:\\data\"}", "7: output", "single quotes"},
           {"checkpoint: {every_steps: 10.000}", "7: checkpoint.every_steps: ", "10000"},
           {"checkpoint: {every_steps: 1, every_time: 1}",
            "7: checkpoint.every_time: ", "keep one"},
           {"---\nmethod: {}", "8: a second document", "remove"},
           {"method: *m", "7: method: the alias has no anchor", "&NAME"},
           {"method: &m {turbulence: *m}", "7: method.turbulence: ", "its own anchor"},
           {"method: {<<: 1}", "7: method: << merges maps only", "alias"},
           {"method: !include m.yaml", "7: method: the tag", "value itself"},
           {"methods: &m {}\ninitial: *m", "7: methods: unknown key", "mean method?"},
           {"spare: &m {}", "7: spare: unknown key", "use"},
           {"method: \x01", "7: holds the control character", "plain text"}}) {
    expect_complaint(complaint(cavity + input), std::string("case.yaml:") + start, remedy);
  }
  expect_complaint(complaint("domain: {size: [1,5, 1], spacing: 0.5}"), "case.yaml:1: domain.size",
                   "decimal comma");
  expect_complaint(complaint("# Nothing\n"), "case.yaml:1: this is not a case", "domain");
  expect_complaint(complaint(","), "case.yaml:1: stray punctuation", "remove");
}

TEST(CaseComplaint, RefusesWhatIsOverALimit) {
  std::string bomb = "a0: &a0 [1, 1, 1, 1, 1, 1, 1, 1]\n";
  for (int level = 1; level < 20; ++level) {
    bomb += "a" + std::to_string(level) + ": &a" + std::to_string(level) + " [";
    for (int i = 0; i < 8; ++i) bomb += "*a" + std::to_string(level - 1) + ", ";
    bomb += "]\n";
  }
  expect_complaint(complaint(bomb), "case.yaml:7: ", "limit of 1000000 values");
  expect_complaint(complaint(std::string(9 << 20, '#')), "case.yaml: ", "limit of 8 MiB");
  expect_complaint(complaint_of([] { io::read_case("/dev/zero"); }), "/dev/zero: ", "8 MiB");
  expect_complaint(complaint(std::string(100'000, '[')), "case.yaml:1: ", "limit of 32");
  expect_complaint(complaint("a: " + std::string(40, '[') + std::string(40, ']')),
                   "case.yaml:1: ", "limit of 32");
  expect_complaint(complaint(cavity, {"run.time=" + std::string(3000, '(')}), "case.yaml", "2000");
  expect_complaint(complaint(cavity, {"bodies." + std::string(81, 'b') + "={}"}), "case.yaml",
                   "80 bytes");
}

TEST(CaseComplaint, ExplainsABadFormula) {
  const char* time = "run.time: in ";
  const char* pressure = "initial.pressure: in ";
  expect_refused_settings(cavity, {{"run.time=x", time, "cannot depend on position"},
                                   {"run.time=noise()", time, "cannot depend on position"},
                                   {"run.time=30 s", time, "leave out units"},
                                   {"run.time=2pi", time, "such as *"},
                                   {"run.time=.nan", time, "not a finite number"},
                                   {"run.time=1e999", time, "not a finite number"},
                                   {"run.time=1.000.000", time, "not a finite number"},
                                   {"run.time=\u22121", time, "is no operator"},
                                   {"run.time=(1", time, "add a )"},
                                   {"run.time=1+", time, "complete"},
                                   {"run.time=1*/2", time, "complete"},
                                   {"run.time=1?2", time, "CONDITION ? A : B"},
                                   {"run.time=sqr(4)", time, "mean sqrt?"},
                                   {"run.time=sin(1,5)", time, "decimal comma"},
                                   {"run.time=1/0", "run.time: \"1/0\" is not finite", "division"},
                                   {"initial.pressure=x=3", pressure, "=="},
                                   {"initial.pressure=0<x<1", pressure, "&&"},
                                   {"initial.pressure=x and y", pressure, "&&"},
                                   {"initial.pressure=X", pressure, "mean x?"},
                                   {"initial.pressure=z", pressure, "2D"},
                                   {"initial.pressure=t", pressure, "time_factor"},
                                   {"constants={a: b, b: 1}", "constants.a: ", "before"},
                                   {"constants.pi=3", "constants.pi: ", "another"},
                                   {"constants={Re: 1, Rey: 2} & fluid.reynolds=Re",
                                    "constants.Rey: has no effect", "mean Re?"}});
}

TEST(CaseComplaint, ExplainsABadValue) {
  expect_refused_settings(
      cavity,
      {{"fluid.reynolds", "\"fluid.reynolds\" is not KEY.PATH=VALUE", "like"},
       {"fluid.density=", "fluid.density: no value", "null"},
       {"run.tmie=null", "run.tmie: the case has no such key", "mean time?"},
       {"domain.cells.2=1", "domain.cells: a list of 2", "count from 0"},
       {"run.time.x=1", "run.time: the value", "whole"},
       {"domain.cells=[128, 100]", "domain.cells: cells must be cubes", "use 128 cells"},
       {"domain.spacing=0.3", "domain.spacing: the size 1 along x", "0.9 and 1.2"},
       {"domain.cells=[1e9, 1e9]", "domain.cells: ", "2^48"},
       {"domain.cells=[1.5, 1]", "domain.cells.0: 1.5 is not a whole number", "1 or 2"},
       {"domain.periodic=[z]", "domain.periodic.0: ", "use x or y"},
       {"domain.decomposition=[200, 1]", "domain.decomposition.0: ", "1 to 128"},
       {"fluid.viscosity=-1", "fluid.viscosity: -1 is not positive", "above 0"},
       {"fluid.reynolds=5 & reference.length=null", "fluid.reynolds: ", "reference.length"},
       {"method.lattice=D3Q19", "method.lattice: ", "use D2Q9"},
       {"method.collision=regularised", "method.collision: ", "mean regularized?"},
       {"method.storage=moments", "method.storage: trt", "populations"},
       {"method.relaxation_time=0.5", "method.relaxation_time: ", "more than 0.5"},
       {"method.lattice_velocity=1", "method.lattice_velocity: ", "0.1"},
       {"boundaries.x_min=periodic", "boundaries.x_min.type: ", "domain.periodic"},
       {"boundaries.x_min={velocity: [1, 0]}", "boundaries.x_min.type: missing", "inlet"},
       {"boundaries.x_min={type: outflow, sponge: 20}", "boundaries.x_min.sponge: ", "length"},
       {"boundaries.x_min={name: y_max}", "boundaries.x_min.name: a face", "another"},
       {"bodies.a={} & boundaries.x_min={name: a}", "bodies.a: a patch", "another"},
       {"bodies.a={shape: mesh, file: none.stl}", "bodies.a.file: ", "no such file"},
       {"bodies.a={shape: box, min: [0, 1], max: [1, 0]}", "bodies.a.max: ", "swap"},
       {"scalars.T.diffusivity=1 & boundaries.x_min={type: outflow, scalars: {T: {flux: 1}}}",
        "boundaries.x_min.scalars.T.flux: ", "value"},
       {"scalars.speed={diffusivity: 1}", "scalars.speed: ", "another"},
       {"output.images.quantity=uz", "output.images.quantity: ", "speed, ux, uy, pressure"},
       {"output.images=[{}, {every_steps: 1}]", "output.images.1: ", "keep one"},
       {"output.probes.a.at=[2, 0]", "output.probes.a.at.0: x = 2 is outside", "0 to 1"},
       {"output.fields.region={min: [2, 0], max: [3, 1]}", "output.fields.region: ", "0 to 1"},
       {"output.averages.sample.every_minutes=1", "output.averages.sample.", "every_steps"}});
  expect_refused_settings(
      cube, {{"method={}", "method.max_velocity: missing", "relaxation_time"},
             {"method={collision: cumulant, lattice: D3Q19}", "method.lattice: ", "D3Q27"},
             {"output.images.plane=xy", "output.images.plane: ", "{z: 0.25}"}});
}

TEST(CaseComplaint, RefusesAKeyWithNoEffect) {
  const std::string with_ball = cavity + "bodies: {a: {shape: sphere, center: [0, 0], radius: 1}}";
  expect_refused_settings(
      with_ball,
      {{"boundaries.z_min=wall", "boundaries.z_min: has no effect", "2D"},
       {"boundaries.x_min=wall & domain.periodic=x", "boundaries.x_min: has no effect", "periodic"},
       {"boundaries.x_min={type: slip, velocity: [0, 1]}", "boundaries.x_min.velocity: ", "slip"},
       {"boundaries.x_min.time_factor=t", "boundaries.x_min.time_factor: ", "multiply"},
       {"boundaries.y_max.sponge=0.1", "boundaries.y_max.sponge: ", "open face"},
       {"boundaries.y_max.scalars.T.value=1", "boundaries.y_max.scalars: ", "no scalars"},
       {"boundaries.x_min=[slip, outflow]", "boundaries.x_min.1: is never reached", "where"},
       {"boundaries.x_min=[{where: y > 5}]", "boundaries.x_min.0.where: holds at no cell", "units"},
       {"bodies.a.length=1", "bodies.a.length: has no effect", "sphere"},
       {"bodies.a.boundary=slip",
        "bodies.a.boundary.type: ", "wall, velocity, pressure or windkessel"},
       {"bodies.a.boundary={type: pressure, sponge: 1}", "bodies.a.boundary.sponge: ", "open face"},
       {"bodies=null & output.forces={}", "output.forces: has no effect", "no bodies"},
       {"bodies=null & reference.area=1", "reference.area: has no effect", "no bodies"},
       {"method.turbulence.prandtl=1", "method.turbulence.prandtl: ", "no scalars"},
       {"output.images.plane=z", "output.images.plane: has no effect", "2D"},
       {"output.probes.a={at: [0, 0], points: 3}", "output.probes.a.points: ", "at"}});
  expect_refused_settings(
      conduction,
      {{"method.collision=bgk", "method.collision: has no effect", "no fluid"},
       {"method.storage=auto", "method.storage: has no effect", "no fluid"},
       {"initial.pressure=1", "initial: has no effect", "no fluid"},
       {"reference.length=1", "reference: has no effect", "no fluid"},
       {"scalars.T.buoyancy={}", "scalars.T.buoyancy: has no effect", "no fluid"},
       {"boundaries.x_min=outflow", "boundaries.x_min.type: ", "no fluid"},
       {"boundaries.x_min.velocity=[0, 1]", "boundaries.x_min.velocity: ", "no fluid"},
       {"boundaries.x_min.scalars.t.value=1", "boundaries.x_min.scalars.t: ", "mean T?"},
       {"boundaries.x_min.scalars.T=1", "boundaries.x_min.scalars.T: ", "{value: "}});
}

TEST(CaseComplaint, SuggestsAFileThatExists) {
  const Folder folder;
  const std::filesystem::path file =
      folder.write("cavity.yaml", cavity).parent_path() / "cavity.yml";
  expect_complaint(complaint_of([&] { io::read_case(file); }), file.string(), "\"cavity.yaml\"?");
  expect_complaint(complaint_of([&] { io::read_case(file.parent_path()); }), "/", "folder");
}

}  // namespace
}  // namespace lbm::testing::cases
