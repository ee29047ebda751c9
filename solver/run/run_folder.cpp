#include "solver/run/run_folder.hpp"

#include <fmt/format.h>

#include "comm/bisection.hpp"
#include "io/report/report.hpp"
#include "solver/audit/audit.hpp"
#include "solver/audit/wall_units.hpp"
#include "solver/run/agreement.hpp"
#include "solver/run/history.hpp"

namespace lbm::solver {
namespace {

void describe_run(Summary& summary, const Plan& plan, const RunView& run) {
  summary.first_step = summary.steps = run.step();
  summary.time_step = run.problem.units.time;
  summary.cells = comm::product(run.setup().domain.cells);
  summary.ranks = run.world.size() + plan.sleeping_ranks;
  summary.working_ranks = run.world.size();
  summary.balance = plan.balance.value_or(comm::balance_of(
      summary.cells, run.problem.decomposition.block(0).volume(), run.world.size()));
  summary.halo = run.simulation.halo_report().transport;
  summary.device = plan.choice.device.name;
  summary.precision = codegen::name_of(run.setup().method.precision);
  summary.storage = codegen::name_of(plan.options.storage);
  if (run.problem.cells) summary.cells = 0;
  for (const RunView& view : run.levels()) {
    const int level = view.problem.level();
    if (view.problem.cells) summary.cells += view.problem.cells->owned.size();
    summary.fluid_cells += view.walls.fluid_cells;
    summary.layout = codegen::name_of(plan.options.at_level(level).layout);
    summary.levels.push_back({view.problem.units.length, view.walls.fluid_cells,
                              plan.levels.empty() ? summary.balance : plan.levels[level].balance,
                              summary.layout});
  }
  summary.bytes_per_update = plan.footprint.bytes_per_update;
  summary.device_bytes = run.world.sum(run.simulation.device_bytes());
}

}  // namespace

void check_folder(const io::Case& setup, const RunFiles& files, Console& console,
                  const comm::World& world) {
  require_shared_folder(setup, console, world);
  if (!files.lacks_lock()) return;
  console.warn(
      fmt::format("the file system of {} has no locks. See to it that no second run writes there.",
                  files.folder().string()));
}

void repeat_findings(const RunFiles& files, Console& console) {
  files.on_root([&] {
    for (const std::string& warning : recorded_warnings(files.folder() / summary_name)) {
      if (warning.starts_with(Audit::prefix)) console.warn(warning);
    }
  });
}

void take_over_folder(const Request& request, const Start& start, const Plan& plan,
                      const RunView& run, Summary& summary, Console& console) {
  describe_run(summary, plan, run);
  const std::filesystem::path case_copy = run.files.announce(case_copy_name);
  const std::filesystem::path summary_file = run.files.announce(summary_name);
  run.files.announce("report.html");
  run.files.origin = start.origin;
  if (start.resumes) {
    run.files.resume_at(run.step(), start.damaged, start.table_extents);
    mend_indices(run);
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

void close_folder(const RunView& run, const Overview& overview, Summary& summary,
                  const Console& console) {
  summary.warnings = console.warnings();
  // A job that is being stopped may have only seconds left.
  const bool is_over = summary.status != RunStatus::stopped;
  if (is_over && summary.status != RunStatus::diverged) {
    for (const WallUnits& wall : wall_units_of(run))
      summary.y_plus.push_back({wall.name, {wall.low, wall.median, wall.high}});
  }
  run.files.on_root([&] {
    if (is_over) summary.results = results_of(run.problem, summary.status != RunStatus::diverged);
    write_summary(summary);
    if (is_over) io::write_report(run.files.folder(), run.setup(), summary.results, overview);
  });
}

}  // namespace lbm::solver
