#include "solver/live/live_run.hpp"

#include <fmt/format.h>

#include "io/case/text/words.hpp"
#include "solver/audit/divergence.hpp"
#include "solver/live/whole_fields.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/scalar_scales.hpp"
#include "solver/run/time_loop.hpp"

namespace lbm::solver {
namespace {

io::Case without_output(io::Case setup) {
  setup.output = {};
  setup.checkpoint.reset();
  return setup;
}

}  // namespace

LiveRun::LiveRun(const Request& request, const comm::World& world)
    : world_(world),
      take_signal_(request.take_signal),
      problem_(
          shared_problem(without_output(requested_case(request, world)), world.size(), world)) {
  const Hardware hardware{choose_device(request.device, world), halo_named(request.halo)};
  const Plan plan = make_plan(problem_, hardware, std::nullopt, /*is_dry_run=*/false, world);
  require_memory(plan, world);
  warnings_ = warnings_about(plan);
  walls_ = build_walls(problem_, world);
  require_memory(plan, walls_, world);
  fit_scalar_scales(problem_, walls_, nullptr, world);
  std::ranges::copy(walls_.warnings, std::back_inserter(warnings_));
  simulation_.emplace(problem_, walls_, hardware.choice.device, plan.options, world);
  std::ranges::copy(simulation_->halo_report().warnings, std::back_inserter(warnings_));
  simulation_->initialise();
  diagnostics_.emplace(*simulation_, nullptr);
  view_.emplace(RunView{problem_, walls_, world_, *simulation_, *diagnostics_, files_,
                        [this](const std::string& warning) { warnings_.push_back(warning); }});
  audit_.emplace(*view_, 0);
  simulation_->finish();
}

void LiveRun::require_soundness() {
  if (!divergence_.empty()) throw SharedFailure(divergence_, ExitStatus::diverged);
  if (const std::optional<Fault> fault = diagnostics_->totals().fault) {
    divergence_ =
        explain_fault(*view_, {*fault, sound_step_, files_.origin.empty(), seconds_per_step_});
    throw SharedFailure(divergence_, ExitStatus::diverged);
  }
  sound_step_ = view_->step();
}

bool LiveRun::advance(std::int64_t steps) {
  if (!divergence_.empty()) require_soundness();
  const std::int64_t end = view_->step() + steps;
  bool is_stopped = false;
  while (view_->step() < end && !is_stopped) {
    const std::int64_t step = view_->step();
    const std::int64_t count =
        std::min({end - step, batch_, Audit::interval - step % Audit::interval});
    const Stopwatch clock;
    simulation_->advance(count);
    simulation_->finish();
    diagnostics_->update();
    const double seconds = world_.max(clock.seconds());
    seconds_per_step_ = seconds / static_cast<double>(count);
    batch_ = next_batch(count, seconds);
    is_stopped = world_.any(take_signal_() != 0);
    if (view_->step() % Audit::interval != 0) continue;
    require_soundness();
    audit_->check(Audit::Moment::running);
  }
  require_soundness();
  return !is_stopped;
}

void LiveRun::set_field(const std::string& name, int level, std::span<const double> values) {
  if (!divergence_.empty()) require_soundness();
  set_whole_field(*view_, name, level, values);
  // As after --restart-from, neither a replay nor the audit may go by the case's initial fields.
  files_.origin = name;
  diagnostics_.emplace(*simulation_, nullptr);
  if (name != "velocity" && name != "pressure") audit_->take_scalars_anew();
}

std::array<io::Vector3, 2> LiveRun::load_on(const std::string& body) {
  const io::Case& setup = problem_.setup;
  io::text::Words names;
  for (const io::Body& each : setup.moving_bodies) {
    if (each.name == body) {
      const MovingTotals total = simulation_->moving_totals()[names.size()];
      return {total.force, total.torque};
    }
    names.push_back(each.name);
  }
  for (std::size_t index = 0; setup.fluid && index < walls_.surfaces.size(); ++index) {
    if (!walls_.surfaces[index].body) continue;
    names.push_back(walls_.surfaces[index].name);
    if (names.back() != body) continue;
    const SurfaceTotals total = simulation_->surface_totals(SurfaceSet::bodies)[index];
    return {stepped({}, problem_.units.force(), total.force),
            stepped({}, problem_.units.torque(), total.torque)};
  }
  throw SharedFailure(fmt::format("there is no force on {}; {}", io::text::excerpt(body),
                                  names.empty() ? "the case has no body in a fluid"
                                                : "use " + io::text::alternatives(names)),
                      ExitStatus::bad_input);
}

}  // namespace lbm::solver
