#include "solver/run/until.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "comm/failure.hpp"
#include "io/statistics/convergence.hpp"
#include "solver/audit/audit.hpp"

namespace lbm::solver {
namespace {

/// Whether they are one column, or components of one vector such as cx and cy.
bool are_components(const std::string& one, const std::string& other) {
  if (one.size() != other.size()) return false;
  const auto [ours, theirs] = std::ranges::mismatch(one, other);
  if (ours == one.end()) return true;
  const auto is_axis = [](char letter) { return letter >= 'x' && letter <= 'z'; };
  return is_axis(*ours) && is_axis(*theirs) && std::equal(ours + 1, one.end(), theirs + 1);
}

/// As far as it is finite: the run reports that, if it gets there.
io::Range factor_range(const io::TimeFactor& factor, double from, double to) {
  io::Range range{HUGE_VAL, -HUGE_VAL};
  const auto add = [&](double time) {
    const double value = factor(time);
    range = {std::min(range.lowest, value), std::max(range.highest, value)};
  };
  try {
    // Steps of the golden ratio keep in time with no period.
    for (int i = 0; i < 2048; ++i) add(std::lerp(from, to, std::fmod(i * std::numbers::phi, 1.0)));
    for (const double time : factor.table_times()) {
      if (time >= from && time <= to) add(time);
    }
  } catch (const InputError&) {
    return range;
  }
  return range;
}

/// Whether the factor keeps, until the end, to the range that it had in the third quarter of the
/// times so far. A constant does, and so does a pulse that has repeated often.
bool keeps_its_range(const io::TimeFactor& factor, double idle, io::Samples times, double end,
                     double share) {
  if (factor.is_one()) return true;
  const double quarter = (times.back() - times.front()) / 4;
  const double from = times.back() - quarter;
  const io::Range past = factor_range(factor, from - quarter, from);
  io::Range future = factor_range(factor, from, end);
  // A distant end must not hide what happens soon.
  for (double length = quarter; from + length < end;) {
    const io::Range sooner = factor_range(factor, from, from + length);
    future = {std::min(future.lowest, sooner.lowest), std::max(future.highest, sooner.highest)};
    length *= 2;
  }
  // The second term allows for the samples missing a pulse's very peak.
  const double slack =
      share * std::max(std::abs(past.lowest - idle), std::abs(past.highest - idle)) +
      0.02 * (past.highest - past.lowest);
  return std::abs(future.lowest - past.lowest) <= slack &&
         std::abs(future.highest - past.highest) <= slack;
}

bool drive_stays_alike(const Problem& problem, io::Samples times, double share) {
  const double end = static_cast<double>(problem.last_step) * problem.units.time;
  const io::Case& setup = problem.setup;
  if (setup.fluid && !keeps_its_range(setup.fluid->time_factor, 0, times, end, share)) return false;
  return std::ranges::all_of(io::boundaries_of(setup), [&](const io::Boundary* boundary) {
    return keeps_its_range(boundary->time_factor, idle_factor(*boundary, problem.drive), times, end,
                           share);
  });
}

}  // namespace

UntilWatch::UntilWatch(const RunView& run) : run_(run) {
  const std::vector<io::Until>& untils = run.setup().run.until;
  if (untils.empty()) return;
  run.files.on_root([&] {
    for (const io::TableLayout& table : io::tables_of(run.setup())) {
      if (std::ranges::count(untils, table.name, &io::Until::table) == 0) continue;
      const auto history = std::make_shared<TableHistory>(table, run.problem);
      histories_[table.name] = history;
      run.files.follow_table(table.file, [history](std::int64_t step, io::Samples values) {
        history->add_row(step, values);
      });
    }
  });
}

bool UntilWatch::looks_at(std::int64_t step) const {
  if (run_.setup().run.until.empty()) return false;
  const auto stride =
      std::bit_floor<std::uint64_t>(std::max<std::int64_t>(1, step / Audit::interval / 32));
  return step % (Audit::interval * stride) == 0 || step >= run_.problem.last_step;
}

bool UntilWatch::is_met() const {
  const bool is_last = run_.step() >= run_.problem.last_step;
  bool doubted = false;
  run_.files.on_root([&] {
    for (const io::Until& until : run_.setup().run.until) {
      const std::optional<std::string> doubt = doubt_about(until);
      if (!doubt) continue;
      doubted = true;
      if (!is_last) return;
      run_.warn(fmt::format(
          "{}: the run reached its end before {}.{} was known to within {}: it {}. To go on, set a "
          "later end and use --restart.",
          run_.setup().place_of("run.until"), until.table, until.column, until.within, *doubt));
    }
  });
  return !run_.world.any(doubted);
}

std::optional<std::string> UntilWatch::doubt_about(const io::Until& until) const {
  const TableHistory& history = *histories_.at(until.table);
  const std::vector<std::string>& names = history.layout().series;
  const io::Samples values = history.series(std::ranges::find(names, until.column) - names.begin());
  if (auto doubt = io::doubt_about_mean(values, until.within, history.given_first())) return doubt;

  // A drag can rest for long while the lift shows that the wake is about to shed.
  const double size = std::abs(values.back());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (are_components(names[i], until.column) && io::is_swelling(history.series(i), 1e-6 * size)) {
      return fmt::format("may yet change, since the fluctuations of {} are growing", names[i]);
    }
  }
  // Such as an outlet's concentration before the front arrives.
  const auto [lowest, highest] = std::ranges::minmax(values);
  if (highest - lowest <= until.within * size &&
      run_.diagnostics.settled_residual().value_or(1) > until.within) {
    return "has not moved by that much yet, while the fields still change by more";
  }
  if (!drive_stays_alike(run_.problem, history.times(), until.within)) {
    return "may yet change with a time_factor";
  }
  return std::nullopt;
}

}  // namespace lbm::solver
