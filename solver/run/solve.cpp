#include <fmt/format.h>

#include "io/case/reader/read_case.hpp"
#include "io/report/report.hpp"
#include "solver/device/binding.hpp"
#include "solver/run/agreement.hpp"
#include "solver/run/audit.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/plan.hpp"
#include "solver/run/scalar_scales.hpp"
#include "solver/run/start.hpp"
#include "solver/run/time_loop.hpp"
#include "solver/run/warnings.hpp"

namespace lbm::solver {
namespace {

void describe_run(Summary& summary, const Plan& plan, const RunView& run) {
  summary.first_step = summary.steps = run.step();
  summary.time_step = run.problem.units.time;
  summary.cells = comm::product(run.setup().domain.cells);
  summary.fluid_cells = run.walls.fluid_cells;
  summary.ranks = run.world.size();
  summary.device = plan.choice.device.name;
  summary.precision = codegen::name_of(run.setup().method.precision);
  summary.storage = codegen::name_of(plan.options.storage);
  summary.bytes_per_update = plan.footprint.bytes_per_update;
  summary.device_bytes = run.world.sum(run.simulation.device_bytes());
}

/// Comes last before the first step, so that a run that cannot start leaves an earlier one alone.
void take_over_folder(const Request& request, const Start& start, const RunView& run,
                      Summary& summary, Console& console) {
  const std::filesystem::path case_copy = run.files.announce(case_copy_name);
  const std::filesystem::path summary_file = run.files.announce(summary_name);
  run.files.announce("report.html");
  run.files.origin = start.origin;
  if (start.resumes) {
    run.files.resume_at(run.step(), start.damaged, start.table_extents);
    mend_field_index(run);
  } else if (const auto previous = run.files.begin_afresh(request.overwrite)) {
    console.note(fmt::format("The earlier run's files are now in {}.", previous->string()));
  }
  summary.file = summary_file;
  summary.setup_seconds = summary.clock.seconds();
  summary.warnings = console.warnings();
  run.files.on_root([&] {
    write_summary(summary);
    io::replace_file(case_copy, run.setup().resolved_yaml);
  });
}

void check_steadiness(const RunView& run, const Summary& summary, Console& console) {
  const std::optional<double> steady = run.setup().run.steady;
  if (!steady || summary.status != RunStatus::finished || !summary.residual) return;
  console.warn(fmt::format(
      "{}: the run reached its end {}. To go on, set a later end and use --restart.",
      run.setup().place_of("run.steady"),
      run.step() - residual_steps < run.problem.settled_step
          ? "while a time factor was still changing"
          : fmt::format("with a residual of {:.2e}, above {}", *summary.residual, *steady)));
}

/// What the audit found before a restart still holds of the results.
void repeat_findings(const RunFiles& files, Console& console) {
  files.on_root([&] {
    for (const std::string& warning : recorded_warnings(files.folder() / summary_name)) {
      if (warning.starts_with(Audit::prefix)) console.warn(warning);
    }
  });
}

ExitStatus conclude_run(const RunView& run, const Overview& overview, Summary& summary,
                        Console& console) {
  check_steadiness(run, summary, console);
  summary.warnings = console.warnings();
  run.files.on_root([&] { write_summary(summary); });
  const std::string where = fmt::format("step {} (t = {:.6g})", run.step(), run.time());
  if (summary.status == RunStatus::stopped) {
    console.note(fmt::format("Stopped by {} at {} with a checkpoint. Go on with --restart.",
                             summary.message, where));
    return ExitStatus::stopped;
  }
  run.files.on_root([&] { io::write_report(run.files.folder(), run.setup(), overview); });
  if (summary.status == RunStatus::diverged)
    throw SharedFailure(summary.message, ExitStatus::diverged);
  console.note(fmt::format("{} at {} after {}, at {:.1f} MLUPS. The results are in {}.",
                           summary.status == RunStatus::steady ? "Steady" : "Finished", where,
                           duration_text(summary.clock.seconds()), summary.mlups(),
                           run.files.folder().string()));
  return ExitStatus::finished;
}

}  // namespace

Problem load_problem(const Request& request, const comm::World& world) {
  std::optional<Problem> problem;
  world.together([&] {
    io::Case setup = io::read_case(request.case_file, request.overrides);
    if (!request.output.empty()) setup.output.directory = request.output;
    problem = make_problem(std::move(setup), request.ranks.value_or(world.size()));
  });
  require_same_input(problem->setup, world);
  return std::move(*problem);
}

ExitStatus solve_case(const Request& request, Problem problem, Summary& summary,
                      const comm::World& world) {
  Console console(world.is_root(), request.quiet);
  const DeviceChoice choice = choose_device(request.device, world);
  RunFiles files(problem.setup.output.directory, world,
                 [&](const std::string& warning) { console.warn(warning); });
  require_shared_folder(problem.setup, console, world);
  if (const auto warning = binding_warning(choice.device)) console.warn(*warning);
  if (files.lacks_lock()) {
    console.warn(fmt::format(
        "the file system of {} has no locks. See to it that no second run writes there.",
        files.folder().string()));
  }
  Start start = find_start(request, problem, files, console, world);
  if (start.complete_at) {
    console.note(fmt::format("The run in {} is complete at step {}. To go on, set a later end.",
                             files.folder().string(), *start.complete_at));
    return ExitStatus::finished;
  }

  const Plan plan = make_plan(problem, choice, start.storage(), world);
  Overview overview = overview_of(plan);
  if (start.state) {
    overview.emplace_back(
        "Restart", fmt::format("at step {} from {}", start.state->step, start.file.string()));
  } else if (request.restart) {
    overview.emplace_back("Restart", "there is no checkpoint yet, so the run begins at step 0");
  }
  console.show(overview);
  require_memory(plan, world);
  for (const std::string& warning : warnings_about(plan)) console.warn(warning);
  Walls walls = build_walls(problem, world);
  fit_scalar_scales(problem, walls, start.resumes ? &*start.state : nullptr, world);
  const Overview inlets = overview_of_inlets(problem, walls);
  console.show(inlets);
  overview.insert(overview.end(), inlets.begin(), inlets.end());
  for (const std::string& warning : walls.warnings) console.warn(warning);
  if (start.resumes) repeat_findings(files, console);

  Simulation simulation(problem, walls, choice.device, plan.options, world);
  if (start.state) {
    simulation.restore(*start.state, start.resumes);
  } else {
    simulation.initialise();
  }
  Diagnostics diagnostics(simulation, start.resumes ? &*start.state : nullptr);
  // An open checkpoint would keep its room on the disk after it is deleted.
  start.state.reset();

  const RunView run{
      problem, walls, world, simulation, diagnostics, files, [&](const std::string& warning) {
        console.warn(warning);
      }};
  const std::vector<Observer> observers = make_observers(run);
  describe_run(summary, plan, run);
  take_over_folder(request, start, run, summary, console);
  run_time_loop(run, observers, start, summary, console);
  return conclude_run(run, overview, summary, console);
}

}  // namespace lbm::solver
