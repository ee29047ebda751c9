#include "solver/audit/audit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "solver/audit/extremes.hpp"
#include "solver/audit/held_pressure.hpp"
#include "solver/audit/passages.hpp"
#include "solver/audit/wall_units.hpp"
#include "solver/warnings/collision_warnings.hpp"
#include "solver/warnings/warnings.hpp"

namespace lbm::solver {
namespace {

constexpr double warned_density = 0.03;
constexpr double warned_oscillation = 0.05;  ///< Of the largest speed.

/// Whether only walls and the initial flow move the fluid, which then cannot outrun them by much.
bool is_only_dragged(const Problem& problem) {
  const Drive& drive = problem.drive;
  const io::Range& pressures = problem.setup.initial.pressures;
  return drive.prescribed_speed > 0 && !drive.has_inlet && !drive.has_outlet &&
         drive.acceleration == 0 && pressures.lowest == pressures.highest &&
         !has_buoyancy(problem.setup) && problem.setup.moving_bodies.empty();
}

}  // namespace

Audit::Audit(const RunView& run, std::int64_t origin)
    : run_(run),
      origin_(origin),
      sound_period_(7 * std::ranges::max(run.setup().domain.cells)),
      next_look_(run.step() + 1000) {
  const double expected = run.problem.drive.expected_speed / run.problem.units.velocity();
  warned_of_mach_ = speed_warning(run.problem, expected).has_value();
}

void Audit::warn(const std::string& text) const {
  run_.warn(fmt::format("{}{} {}", prefix, run_.step(), text));
}

const FlowExtremes& Audit::extremes() {
  if (!extremes_) extremes_ = find_extremes(run_);
  return *extremes_;
}

void Audit::check(Moment moment) {
  if (!run_.setup().fluid) return;
  extremes_.reset();
  check_speed(moment);
  check_density(moment);
  check_moving_bodies();
  const std::int64_t step = run_.step();
  fastest_ = std::max(fastest_, run_.diagnostics.totals().max_speed);
  const bool looks = step >= next_look_ || (moment != Moment::running && step - origin_ >= 1000);
  if (looks) {
    next_look_ = step + std::max<std::int64_t>(1000, (step - origin_) / 4);
    check_oscillation(moment);
  }
  if (moment != Moment::running ? step > origin_ : looks && !is_starting_up()) check_wall_model();
  const bool is_steady = moment == Moment::steady_end;
  const bool has_started = is_steady || !is_starting_up();
  if (has_started && (looks || is_steady) && run_.diagnostics.totals().max_speed > trace_speed()) {
    check_passages();
    check_openings(moment);
  }
  for (const auto& text : scalar_bounds_->check(moment != Moment::running, is_steady, has_started))
    warn(text);
  const Drive& drive = run_.problem.drive;
  if (!drive.has_outlet || (!drive.has_inlet && drive.pressure_difference == 0)) return;
  if (moment == Moment::steady_end) balance_ = {};
  const bool is_late = 4 * (run_.step() - origin_) >= 3 * (run_.problem.last_step - origin_);
  if (is_late || moment == Moment::steady_end) sample_balance();
  if (moment != Moment::running) judge_balance(moment);
}

void Audit::check_speed(Moment moment) {
  const Problem& problem = run_.problem;
  const Problem& finest = problem.at_level(problem.levels() - 1);
  const double speed = run_.diagnostics.totals().max_speed;
  const auto place = [&] { return place_in_words(run_, extremes().speed); };
  // A pulse that meets its own echo doubles.
  const double lasting = is_starting_up() && moment == Moment::running ? speed / 2 : speed;
  if (!warned_of_mach_ && speed_warning(problem, lasting)) {
    warned_of_mach_ = true;
    warn(fmt::format("the flow is too fast in {}. {}", place(), *speed_warning(problem, speed)));
  }
  if (warned_of_speed_) return;
  const double unit = problem.units.velocity();
  const double excess = lasting * unit / problem.drive.prescribed_speed;
  if (is_only_dragged(problem) && excess > 2) {
    warned_of_speed_ = true;
    warn(fmt::format(
        "the speed is {:.3g} in {}, far above the {:.3g} that drives the flow, so it "
        "is probably unstable there. {}",
        speed * unit, place(), problem.drive.prescribed_speed, stability_remedy(problem)));
    return;
  }
  const double cell_reynolds = lasting * unit * finest.units.length / run_.setup().fluid->viscosity;
  const double trusted = trusted_cell_reynolds(problem);
  if (cell_reynolds < 3 * finest.cell_reynolds() || cell_reynolds < trusted ||
      finest.cell_reynolds() > trusted) {
    return;
  }
  warned_of_speed_ = true;
  warn(fmt::format(
      "the speed is {:.3g} in {}, far above what the case led to expect. A cell's Reynolds number "
      "there is {:.3g}, and this method is trusted up to {}. Set method.max_velocity: {:.2g} in a "
      "new run, and heed its warnings.",
      speed * unit, place(), cell_reynolds * speed / lasting, trusted, speed * unit));
}

void Audit::check_density(Moment moment) {
  const Problem& problem = run_.problem;
  const double mean = run_.diagnostics.totals().density_excess / run_.walls.fluid_volume;
  const bool swung = mean * last_density_ < 0;
  last_density_ = mean;
  if (swung || std::abs(mean) < warned_density) density_off_since_.reset();
  if (warned_of_density_ || std::abs(mean) < warned_density) return;
  if (!density_off_since_) density_off_since_ = run_.step();
  // Sound changes the mean density only by way of an outlet.
  const double loudest = 0.05 + 4 * std::sqrt(3.0) * problem.physics.flow->speed;
  const bool stays = !problem.drive.has_outlet || moment == Moment::steady_end ||
                     std::abs(mean) > loudest ||
                     run_.step() - *density_off_since_ >= 4 * sound_period_;
  if (!stays) return;
  warned_of_density_ = true;
  warn(fmt::format(
      "the mean density stays {:+.1f}% from the fluid's, which is an error of that order; it is "
      "farthest off in {}. Check that each inlet has an outlet and that walls only slide; if so, "
      "{}",
      100 * mean, place_in_words(run_, extremes().density),
      shorter_step_remedy(problem, problem.units.time * std::sqrt(0.005 / std::abs(mean)))));
}

void Audit::check_moving_bodies() {
  const std::vector<MovingTotals> totals = run_.simulation.moving_totals();
  const auto pushed = std::ranges::find_if(totals, &MovingTotals::is_pushed_into_wall);
  if (pushed == totals.end() || std::exchange(warned_of_crash_, true)) return;
  warn(fmt::format(
      "the body {} is moving into a wall, another body or a face of the domain, or out of "
      "one. The fluid within it has nowhere to go, so its force and the flow near it "
      "are false. Keep its path clear.",
      run_.setup().moving_bodies[pushed - totals.begin()].name));
}

double Audit::trace_speed() const {
  const double acoustic = run_.problem.drive.pressure_difference / run_.problem.units.pressure();
  return std::max({1e-3 * fastest_, 1e-2 * acoustic, 1e-9});
}

void Audit::check_passages() {
  const auto tell_once = [&](bool& has_warned, const std::optional<std::string>& finding) {
    has_warned = finding.has_value();
    if (finding) warn(*finding);
  };
  if (!warned_of_stream_) tell_once(warned_of_stream_, stray_stream_finding(run_));
  // In a closed tank the fastest stream is a blade's vortex, and no throat.
  const bool is_stirred = !run_.setup().moving_bodies.empty() && !run_.problem.drive.has_outlet;
  if (!warned_of_throat_ && !is_stirred)
    tell_once(warned_of_throat_, throat_finding(run_, extremes()));
}

void Audit::check_wall_model() {
  constexpr std::size_t most_named = 6;
  if (doubted_walls_.size() == most_named) return;
  for (const auto& [surface, finding] : wall_model_findings(run_)) {
    if (doubted_walls_.size() < most_named && doubted_walls_.insert(surface).second) warn(finding);
  }
}

void Audit::check_openings(Moment moment) {
  if (warned_of_pressure_) return;
  const std::optional<std::string> finding = missed_pressure_finding(run_, extremes());
  // A vortex that leaves upsets the pressure for a moment.
  warned_of_pressure_ = finding && (missed_pressure_ || moment == Moment::steady_end);
  missed_pressure_ = finding.has_value();
  if (warned_of_pressure_) warn(*finding);
}

void Audit::check_oscillation(Moment moment) {
  if (warned_of_oscillation_) return;
  const Extreme oscillation = extremes().oscillation;
  const double scale =
      std::max({run_.diagnostics.totals().max_speed, trace_speed(),
                run_.problem.drive.expected_speed / run_.problem.units.velocity()});
  const bool oscillates = oscillation.size > warned_oscillation * scale;
  if (oscillates && (moment != Moment::running || (oscillated_ && !is_starting_up()))) {
    warned_of_oscillation_ = true;
    warn(fmt::format(
        "the velocity oscillates from cell to cell by {:.0f}% of the largest speed in {}, so the "
        "flow and the forces near there are not to be trusted. {}",
        100 * oscillation.size / scale, place_in_words(run_, oscillation),
        stability_remedy(run_.problem)));
  }
  oscillated_ = oscillates;
}

void Audit::sample_balance() {
  const std::vector<SurfaceTotals> totals = run_.simulation.surface_totals();
  double in = 0;
  double out = 0;
  for (std::size_t surface = 0; surface < totals.size(); ++surface) {
    if (!run_.walls.surfaces[surface].boundary.is_open()) continue;
    (totals[surface].mass > 0 ? in : out) += std::abs(totals[surface].mass);
    if (totals[surface].mass > totals[balance_.widest_inlet].mass) balance_.widest_inlet = surface;
  }
  ++balance_.samples;
  balance_.net_sum += in - out;
  balance_.gross_sum += std::max(in, out);
  balance_.largest_net = std::max(balance_.largest_net, std::abs(in - out));
  balance_.largest_gross = std::max({balance_.largest_gross, in, out});
}

void Audit::judge_balance(Moment moment) const {
  const Problem& problem = run_.problem;
  const std::int64_t periods = (run_.step() - origin_) / sound_period_;
  if (moment != Moment::steady_end && (periods < 12 || balance_.samples < 5)) return;
  // A drive that has been turned off, or a blocked way, leaves nothing to compare with.
  const double cells_across = run_.walls.fluid_volume * 7 / static_cast<double>(sound_period_);
  const double least = problem.drive.has_inlet ? 1e-4 : 1e-6;
  if (balance_.largest_gross < least * cells_across * problem.physics.flow->speed) return;
  const std::string place =
      run_.setup().place_of(io::boundary_paths(run_.setup()).at(balance_.widest_inlet));
  const double kept = balance_.net_sum / balance_.gross_sum;
  const double swing = balance_.largest_net / balance_.largest_gross;
  if (std::abs(kept) > 0.03 && std::abs(kept) > swing / 2) {
    warn(fmt::format(
        "the outflow is still {:.0f}% {} the inflow at {}, so the fluid is {}. Check that all of "
        "each inlet has a way out, and run for longer.",
        100 * std::abs(kept), kept > 0 ? "below" : "above", place,
        kept > 0 ? "being compressed" : "expanding"));
  } else if (swing > (problem.drive_varies() ? 0.025 : 0.1)) {
    warn(fmt::format(
        "sound still rings: the outflow differs from the inflow at {} by up to {:.0f}%. Start "
        "gently with a time_factor, or make a `pressure` opening an outflow{}",
        place, 100 * swing,
        problem.drive_varies()
            ? "; or " + shorter_step_remedy(problem, problem.units.time * 0.01 / swing)
            : "."));
  }
}

}  // namespace lbm::solver
