#include "solver/run/narrator.hpp"

#include <fmt/format.h>

namespace lbm::solver {

void Narrator::add(const Overview& rows, const std::vector<std::string>& warnings) {
  console_.show(rows);
  overview_.insert(overview_.end(), rows.begin(), rows.end());
  for (const std::string& warning : warnings) console_.warn(warning);
}

void Narrator::tell_plan(const Plan& plan, const Request& request, const Start& start) {
  add(overview_of(plan));
  if (start.state) {
    add({{"Restart", fmt::format("at step {} from {}", start.state->step, start.file.string())}});
  } else if (request.restart) {
    add({{"Restart", "there is no checkpoint yet, so the run begins at step 0"}});
  }
}

void Narrator::tell_walls(const Problem& problem, const Walls& walls) {
  add(overview_of_inlets(problem, walls), walls.warnings);
}

void Narrator::tell_halos(const HaloReport& report) {
  if (!report.description.empty()) add({{"Halos", report.description}}, report.warnings);
}

void Narrator::check_steadiness(const RunView& run, const Summary& summary) {
  const std::optional<double> steady = run.setup().run.steady;
  if (summary.status == RunStatus::steady && run.setup().output.averages &&
      run.simulation.average_samples() == 0) {
    console_.warn(fmt::format(
        "{}: the flow was steady at t = {:.6g}, before the averages took a sample, so none are "
        "written. Use output.fields for the steady flow, or leave out run.steady.",
        run.setup().place_of("output.averages.start_time"), run.time()));
  }
  if (!steady || summary.status != RunStatus::finished || !summary.residual) return;
  console_.warn(fmt::format(
      "{}: the run reached its end {}. To go on, set a later end and use --restart.",
      run.setup().place_of("run.steady"),
      run.step() - residual_steps < run.problem.settled_step
          ? "while a time factor was still changing"
          : fmt::format("with a residual of {:.2e}, above {}", *summary.residual, *steady)));
}

void Narrator::tell_end(const RunView& run, const Summary& summary) {
  const std::string where = fmt::format("step {} (t = {:.6g})", run.step(), run.time());
  if (summary.status == RunStatus::stopped) {
    console_.note(fmt::format("Stopped by {} at {} with a checkpoint. Go on with --restart.",
                              summary.message, where));
    return;
  }
  console_.note(fmt::format("{} at {} after {}, at {:.1f} MLUPS. The results are in {}.",
                            summary.status == RunStatus::steady ? "Steady" : "Finished", where,
                            duration_text(summary.clock.seconds()), summary.mlups(),
                            run.files.folder().string()));
}

}  // namespace lbm::solver
