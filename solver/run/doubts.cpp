#include <fmt/format.h>

#include <cmath>

#include "io/output/text.hpp"
#include "solver/run/plan.hpp"

namespace lbm::solver {
namespace {

using Doubts = std::vector<std::string>;

/// The residual below which rounding may keep a steady flow from going, by precision.
constexpr std::array<double, 3> residual_noise{1e-13, 1e-6, 2e-3};

const char* time_step_key(const io::Method& method) {
  return method.relaxation_time ? "method.relaxation_time" : "method.lattice_velocity";
}

void doubt_relaxation(const Problem& problem, Doubts& doubts) {
  const io::Case& setup = problem.setup;
  const io::Method& method = setup.method;
  const double tau = problem.physics.flow->relaxation_time;
  const std::string place = setup.place_of(
      setup.places.contains("fluid.reynolds") ? "fluid.reynolds" : "fluid.viscosity");
  const double cell_reynolds =
      method.max_velocity.value_or(0) * setup.domain.spacing / setup.fluid->viscosity;
  const bool robust = method.collision == "cumulant" || method.collision == "recursive";
  if (!method.turbulence && cell_reynolds > (robust ? 100 : 20)) {
    doubts.push_back(fmt::format(
        "{}: the relaxation time {:.6g} is close to 0.5 and a cell's Reynolds number is {:.3g}, so "
        "the flow is under-resolved and may diverge. Use more cells, or {}method.turbulence.",
        place, tau, cell_reynolds, robust ? "" : "method.collision: cumulant with "));
  }
  if (tau > (method.collision == "trt" ? 5 : 2)) {
    doubts.push_back(fmt::format(
        "{}: the relaxation time {:.4g} is large, which costs accuracy at walls and in transients. "
        "Set method.relaxation_time to about 1{}.",
        place, tau, method.relaxation_time ? "" : " in place of method.lattice_velocity"));
  }
}

/// Pressure differences are density differences, which an incompressible flow should not have.
void doubt_outflow(const io::Case& setup, Doubts& doubts) {
  const auto face_with = [&](io::Boundary::Type type) {
    return std::ranges::find_if(setup.faces, [&](const io::Face& face) {
      return std::ranges::any_of(
          face, [&](const io::Patch& patch) { return patch.boundary.type == type; });
    });
  };
  const auto outflow = face_with(io::Boundary::Type::outflow);
  if (outflow == setup.faces.end() || face_with(io::Boundary::Type::pressure) == setup.faces.end())
    return;
  doubts.push_back(
      setup.place_of(std::string("boundaries.") +
                     io::face_names.at(outflow - setup.faces.begin())) +
      ": an outflow does not hold its pressure at 0, so the difference to the pressure "
      "face is less than it seems. Make it `pressure` too.");
}

void doubt_pressure(const Problem& problem, Doubts& doubts) {
  const io::Case& setup = problem.setup;
  const auto doubt = [&](const std::string& key, double pressure) {
    const double share = std::abs(pressure) / problem.units.pressure();
    if (share <= 0.05) return;
    doubts.push_back(fmt::format(
        "{}: a pressure of {:.4g} changes the lattice's density by {:.0f}%, which is an error of "
        "that order. Give pressures relative to the outlet's, and lower {}.",
        setup.place_of(key), pressure, 100 * share, time_step_key(setup.method)));
  };
  double head = 0;
  for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
    if (setup.domain.periodic[axis]) continue;
    head += setup.fluid->density * std::abs(setup.fluid->acceleration[axis]({})) *
            setup.domain.size[axis];
  }
  doubt("fluid.acceleration", head);
  for (int face = 0; face < 6; ++face) {
    for (const io::Patch& patch : setup.faces[face]) {
      const io::Boundary& boundary = patch.boundary;
      if (boundary.type != io::Boundary::Type::pressure || !boundary.pressure.is_constant())
        continue;
      doubt(std::string("boundaries.") + io::face_names[face], boundary.pressure({}));
    }
  }
}

void doubt_scalars(const Problem& problem, Doubts& doubts) {
  const io::Case& setup = problem.setup;
  for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
    const io::Scalar& scalar = setup.scalars[index];
    const std::string place = setup.place_of("scalars." + scalar.name + ".diffusivity");
    const double peclet =
        setup.method.max_velocity.value_or(0) * setup.domain.spacing / scalar.diffusivity;
    if (setup.fluid && !setup.method.turbulence && peclet > 20) {
      doubts.push_back(
          fmt::format("{}: a cell's Peclet number is {:.3g}, so steep fronts will "
                      "overshoot and ripple. Use more cells.",
                      place, peclet));
    }
    if (const double tau = problem.physics.scalars[index].relaxation_time; tau > 10) {
      doubts.push_back(
          fmt::format("{}: the relaxation time {:.4g} is large, which costs accuracy in "
                      "transients. Lower {}.",
                      place, tau, time_step_key(setup.method)));
    }
  }
}

void doubt_ending(const Problem& problem, Doubts& doubts) {
  const io::Case& setup = problem.setup;
  const codegen::Precision precision = setup.method.precision;
  const double noise = residual_noise.at(static_cast<std::size_t>(precision));
  if (setup.run.steady && *setup.run.steady < noise) {
    doubts.push_back(fmt::format(
        "{}: {} is below the rounding noise of {} precision, which can reach {}, so the run may "
        "never count "
        "as steady. Raise it{}.",
        setup.place_of("run.steady"), *setup.run.steady, codegen::name_of(precision), noise,
        precision == codegen::Precision::f64 ? "" : ", or use a higher method.precision"));
  }
  const double end = problem.last_step * problem.units.time;
  if (setup.output.averages && setup.output.averages->start_time > end) {
    doubts.push_back(fmt::format(
        "{}: the run ends at t = {:.6g}, before the averages start, so none will be written. Start "
        "them earlier, or run for longer.",
        setup.place_of("output.averages.start_time"), end));
  }
}

void doubt_disk(const Plan& plan, Doubts& doubts) {
  const io::Case& setup = plan.problem.setup;
  if (!setup.checkpoint) return;
  std::error_code error;
  std::filesystem::path folder = std::filesystem::absolute(setup.output.directory, error);
  while (folder.has_relative_path() && !std::filesystem::exists(folder, error)) {
    folder = folder.parent_path();
  }
  // An old checkpoint goes only once the new one is safe.
  const double needed = (setup.checkpoint->keep + 1.0) * plan.footprint.checkpoint_bytes;
  const double room = std::filesystem::space(folder, error).available;
  if (needed <= room) return;
  doubts.push_back(fmt::format(
      "{}: checkpoints may take {} at a time, and {} has {} free. Keep fewer, or choose another "
      "disk with --output.",
      setup.place_of("checkpoint.keep"), io::bytes_text(needed), folder.string(),
      io::bytes_text(room)));
}

}  // namespace

std::optional<std::string> speed_doubt(const Problem& problem, double speed) {
  const double mach = speed * std::sqrt(3.0);
  if (mach <= 0.3) return std::nullopt;
  const char* key = time_step_key(problem.setup.method);
  return fmt::format(
      "{}: the speed {:.4g} is Mach {:.2f} on the lattice, and compressibility errors grow with "
      "its "
      "square. Lower {} until that speed is 0.1 cells per step or less; it is now {:.2g}.",
      problem.setup.place_of(key), speed * problem.units.velocity(), mach, key, speed);
}

std::vector<std::string> doubts_about(const Plan& plan) {
  const Problem& problem = plan.problem;
  Doubts doubts = problem.setup.warnings;
  if (problem.physics.flow) {
    const double speed = problem.setup.method.max_velocity.value_or(0) / problem.units.velocity();
    if (const auto doubt = speed_doubt(problem, speed)) doubts.push_back(*doubt);
    doubt_relaxation(problem, doubts);
    doubt_pressure(problem, doubts);
    doubt_outflow(problem.setup, doubts);
  }
  doubt_scalars(problem, doubts);
  doubt_ending(problem, doubts);
  doubt_disk(plan, doubts);
  if (plan.gpus_shared) {
    doubts.emplace_back(
        "several ranks share one GPU, which is slower than one rank alone. Start one rank for each "
        "GPU.");
  }
  return doubts;
}

}  // namespace lbm::solver
