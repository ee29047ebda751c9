#include <fmt/format.h>

#include <cmath>
#include <map>

#include "io/files/text.hpp"
#include "solver/geometry/duct_ends.hpp"
#include "solver/run/plan.hpp"

namespace lbm::solver {
namespace {

template <typename Triple>
std::string sides_text(const Triple& sides, int dimensions) {
  std::string text = fmt::format("{} x {}", sides[0], sides[1]);
  return dimensions == 3 ? fmt::format("{} x {}", text, sides[2]) : text;
}

std::string method_text(const Plan& plan) {
  const io::Method& method = plan.problem.setup.method;
  const std::string precision = fmt::format("{} precision", codegen::name_of(method.precision));
  if (!plan.problem.physics.flow) {
    return fmt::format("pure diffusion on {}, {}", plan.problem.link_lattice().name, precision);
  }
  return fmt::format("{}, {}{}, {}, {}", method.lattice, method.collision,
                     method.turbulence ? " with Smagorinsky" : "", precision,
                     codegen::name_of(plan.options.storage));
}

void add_flow_numbers(Overview& overview, const Problem& problem) {
  const io::Case& setup = problem.setup;
  const double viscosity = setup.fluid->viscosity;
  overview.emplace_back(
      "Relaxation time",
      fmt::format(
          "{:.6g} (viscosity {:.6g}{})", problem.physics.flow->relaxation_time, viscosity,
          setup.fluid->shear_law ? ", as expected at the walls; it follows the shear" : ""));
  if (codegen::has_two_rates(setup.method.collision)) {
    overview.emplace_back("Magic parameter",
                          fmt::format("{:.4g}, with {} rule on bodies", problem.physics.flow->magic,
                                      problem.has_central_walls ? "the central" : "Bouzidi's"));
  }
  if (problem.units.pressure_level != 0) {
    overview.emplace_back("Pressure level", fmt::format("{}", problem.units.pressure_level));
  }
  for (const io::Opening& opening : setup.openings)
    overview.emplace_back(
        "Opening", opening.name + ": " + end_in_words(*opening.end, setup.domain.dimensions));
  if (const double speed = problem.drive.expected_speed; speed > 0) {
    const double cells_per_step = speed / problem.units.velocity();
    overview.emplace_back("Mach number",
                          fmt::format("{:.3g} (speed {:.6g} is {:.3g} cells per step)",
                                      cells_per_step * std::sqrt(3.0), speed, cells_per_step));
  }
  if (const auto& [velocity, length, area, pressure, projection] = setup.reference;
      velocity && length) {
    overview.emplace_back(
        "Reynolds number",
        fmt::format("{:.6g} ({:.4g} cells along the reference length)",
                    *velocity * *length / viscosity,
                    *length / setup.domain.at_level(setup.finest_level()).spacing));
  } else {
    overview.emplace_back("Reynolds number",
                          "unknown without reference.velocity and reference.length");
  }
  if (const std::optional<io::Projection>& shadow = setup.reference.projection) {
    overview.emplace_back("Reference area", fmt::format("{:.6g}, the shadow of {} along {}",
                                                        setup.reference.area.value(), shadow->body,
                                                        "xyz"[shadow->axis]));
  }
}

void add_conductors(Overview& overview, const Problem& problem) {
  std::size_t left = 8;
  for (const io::Body& body : problem.setup.bodies) {
    for (const auto& [index, solid] : body.scalars) {
      if (left-- == 0) return;
      const io::Scalar& scalar = problem.setup.scalars[index];
      overview.emplace_back("Solid",
                            fmt::format("{} conducts {} {:.4g} times as well as its surroundings, "
                                        "at a relaxation time of {:.6g}",
                                        body.name, scalar.name,
                                        solid.diffusivity * solid.capacity / scalar.diffusivity,
                                        problem.scalar_time(solid.diffusivity)));
    }
  }
}

void add_motions(Overview& overview, const Problem& problem) {
  const std::vector<io::Body>& bodies = problem.setup.moving_bodies;
  for (const io::Body& body : std::span(bodies).first(std::min<std::size_t>(bodies.size(), 8))) {
    const io::Motion& motion = *body.motion;
    overview.emplace_back(
        "Moving body", motion.is_free()
                           ? fmt::format("{} is free, and {:.4g} times as dense as the fluid",
                                         body.name, *motion.density / problem.units.density)
                           : fmt::format("{} reaches a speed of {:.4g}", body.name,
                                         motion.peak_speed(static_cast<double>(problem.last_step) *
                                                               problem.units.time,
                                                           INFINITY)));
  }
}

void add_shortening(Overview& overview, const Problem& problem) {
  const double usual = usual_time_step(problem.setup);
  if (std::abs(problem.units.time - usual) < 1e-9 * usual) return;
  std::string reason = "as in the checkpoint";
  for (const StepLimit& limit : problem.step_limits) {
    const double share = problem.units.time / limit.working;
    if (usual > limit.tolerated && share > 0.9 && share < 1 + 1e-6) reason = limit.purpose;
  }
  overview.emplace_back(
      "Time step", fmt::format("{:.3g} of the usual one, {}", problem.units.time / usual, reason));
}

void add_inlets(Overview& overview, const Problem& problem, const Walls& walls,
                std::optional<int> only_face) {
  std::map<std::string, double> rates;
  for (std::size_t index = 0; index < walls.surfaces.size(); ++index) {
    const Surface& surface = walls.surfaces[index];
    const io::Boundary& boundary = surface.boundary;
    if (boundary.type != io::Boundary::Type::velocity || !surface.face) continue;
    if (only_face && surface.face != only_face) continue;
    const std::string name = surface.name.empty() ? io::face_names.at(*surface.face) : surface.name;
    double driven = 0;
    for (int level = 0; level < problem.levels(); ++level)
      driven +=
          problem.at_level(level).face_area() * walls.at_level(level).surfaces[index].driven_mass;
    rates[name + (boundary.time_factor.is_one() ? "" : ", before its time factor,")] +=
        boundary.flow_rate ? boundary.flow_rate->rate : driven * problem.units.flow_rate();
  }
  for (const auto& [name, rate] : rates) {
    overview.emplace_back(
        "Inlet", fmt::format("{} delivers a flow rate of {:.6g} on this grid", name, rate));
  }
}

std::string sleepers_text(const Plan& plan) {
  if (plan.sleeping_ranks == 0) return "";
  return fmt::format(
      "; {} of the {} ranks sleep{}, since one rank for each GPU is faster and gives the same "
      "results",
      plan.sleeping_ranks, plan.sleeping_ranks + plan.problem.decomposition.rank_count(),
      plan.sleeping_ranks == 1 ? "s" : "");
}

std::string decomposition_text(const Plan& plan) {
  const comm::Decomposition& cut = plan.problem.decomposition;
  const int dimensions = plan.problem.physics.dimensions;
  std::string text = fmt::format("{} rank{}", cut.rank_count(), cut.rank_count() == 1 ? "" : "s");
  text += cut.is_even() && plan.levels.empty()
              ? fmt::format(" as {}, blocks of up to {} cells", sides_text(cut.ranks, dimensions),
                            sides_text(cut.block(0).extent(), dimensions))
          : plan.levels.empty() ? ", cut by their fluid"
                                : ", with each level cut by itself";
  if (plan.balance && cut.rank_count() > 1) text += fmt::format("; balance {:.3f}", *plan.balance);
  return text;
}

std::string kernel_shape_text(const Plan& plan) {
  const codegen::KernelShape& shape = plan.options.at_level(plan.problem.levels() - 1).shape;
  const std::string group =
      plan.options.storage == codegen::Storage::moments
          ? fmt::format("tile {} x {}, depth {}", shape.tile[0], shape.tile[1], shape.depth)
          : fmt::format("work-group {}", shape.work_group);
  return fmt::format("{}, {} per item; {}", group, shape.cells_per_item, plan.shape_source);
}

void add_level_rows(Overview& overview, const Plan& plan) {
  const auto work_of = [&](int level) { return std::ldexp(plan.levels[level].fluid_cells, level); };
  double work = 0;
  for (int level = 0; level < std::ssize(plan.levels); ++level) work += work_of(level);
  for (int level = 0; level < std::ssize(plan.levels); ++level) {
    const LevelPlan& own = plan.levels[level];
    std::string text =
        fmt::format("dx = {:.6g}, {} fluid cells, {:.3g}% of the work, {} per rank, {}",
                    plan.problem.at_level(level).units.length, own.fluid_cells,
                    100 * work_of(level) / std::max(work, 1.0), io::bytes_text(own.device_bytes),
                    codegen::name_of(plan.options.at_level(level).layout));
    if (plan.problem.decomposition.rank_count() > 1)
      text += fmt::format("; balance {:.3f}", own.balance);
    overview.emplace_back(fmt::format("Level {}", level), text);
  }
}

}  // namespace

Overview overview_of(const Plan& plan) {
  const Problem& problem = plan.problem;
  const io::Case& setup = problem.setup;
  const int dimensions = setup.domain.dimensions;
  Overview overview{
      {"Case", setup.file.string()},
      {"Grid", fmt::format("{} = {} cells, dx = {:.6g}", sides_text(setup.domain.cells, dimensions),
                           comm::product(setup.domain.cells), setup.domain.spacing)},
      {"Time", fmt::format("{} steps to t = {:.6g}, dt = {:.6g}", problem.last_step,
                           problem.last_step * problem.units.time, problem.units.time)},
      {"Method", method_text(plan)}};
  const bool is_packed = plan.options.layout == codegen::LayoutKind::packed;
  add_level_rows(overview, plan);
  if (is_packed && plan.levels.empty()) {
    overview.emplace_back("Layout", fmt::format("packed rows; {}{:.3g}% of the cells are fluid",
                                                plan.balance ? "" : "about ",
                                                100 * plan.options.fluid_share.of_cells()));
  }
  add_shortening(overview, problem);
  if (problem.physics.flow) add_flow_numbers(overview, problem);
  for (std::size_t index = 0; index < setup.scalars.size(); ++index) {
    overview.emplace_back("Scalar", fmt::format("{}: relaxation time {:.6g} (diffusivity {:.6g})",
                                                setup.scalars[index].name,
                                                problem.physics.scalars[index].relaxation_time,
                                                setup.scalars[index].diffusivity));
  }
  add_conductors(overview, problem);
  add_motions(overview, problem);
  overview.insert(
      overview.end(),
      {{"Decomposition", decomposition_text(plan)},
       {"Device", plan.devices + sleepers_text(plan)},
       {"Kernel", kernel_shape_text(plan)},
       {"Memory", fmt::format("{}{} per rank{}, on a device of {}",
                              is_packed && !plan.balance ? "about " : "",
                              io::bytes_text(plan.footprint.device_bytes),
                              setup.bodies.empty() || is_packed || problem.cells
                                  ? ""
                                  : " and more for the bodies' links",
                              io::bytes_text(plan.choice.device.memory_bytes))},
       {"Checkpoint", io::bytes_text(plan.footprint.checkpoint_bytes) + " each on disk"},
       {"Output", setup.output.directory.string()}});
  return overview;
}

Overview overview_of_inlets(const Problem& problem, const Walls& walls) {
  Overview overview;
  if (problem.drive.has_inlet) add_inlets(overview, problem, walls, std::nullopt);
  return overview;
}

Overview overview_of_inlets(const Problem& problem) {
  Overview overview;
  for (int face = 0; face < 6 && !problem.cells; ++face) {
    const auto is_inlet = [](const io::Patch& patch) {
      return patch.boundary.type == io::Boundary::Type::velocity;
    };
    const comm::Index3& cells = problem.setup.domain.cells;
    const bool is_quick = comm::product(cells) / cells[face / 2] <= 1 << 20;
    if (!is_quick || std::ranges::none_of(problem.setup.faces[face], is_inlet)) continue;
    add_inlets(overview, problem, walls_along(problem, face), face);
  }
  return overview;
}

}  // namespace lbm::solver
