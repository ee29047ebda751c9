#include "solver/warnings/aliasing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "comm/failure.hpp"
#include "io/case/tables.hpp"

namespace lbm::solver {
namespace {

/// Whether straight lines between rows miss as much of the factor as they do of a sine with two
/// rows a cycle: half its variance.
bool outruns_rows(const io::TimeFactor& factor, double interval, double end) {
  constexpr int samples = 512;
  if (factor.is_one()) return false;
  double missed = 0;
  double sum = 0;
  double squares = 0;
  try {
    const double first = factor(end / 2);
    for (int i = 0; i < samples; ++i) {
      // Irrational steps keep in time with no period.
      const double row = std::lerp(end / 4, end - interval, std::fmod(i * std::numbers::phi, 1.0));
      const double share = std::fmod(i * std::numbers::sqrt2, 1.0);
      const double value = factor(row + share * interval);
      missed += std::pow(value - std::lerp(factor(row), factor(row + interval), share), 2);
      sum += value - first;
      squares += (value - first) * (value - first);
    }
  } catch (const InputError&) {
    return false;  // The run reports it, if it gets that far.
  }
  return missed > 0.45 * (squares - sum * sum / samples) && missed > 1e-12;
}

}  // namespace

void check_aliasing(const Problem& problem, std::vector<std::string>& warnings) {
  constexpr int fewest_rows_of_interval = 32;
  const io::Case& setup = problem.setup;
  const double end = static_cast<double>(problem.last_step) * problem.units.time;
  for (const io::TableLayout& table : io::tables_of(setup)) {
    using Unit = io::Schedule::Unit;
    const auto& [unit, every] = table.schedule;
    const double interval = unit == Unit::steps ? every * problem.units.time : every;
    if ((unit != Unit::steps && unit != Unit::time) || end < fewest_rows_of_interval * interval)
      continue;
    const auto outruns = [&](const auto* owner) {
      return outruns_rows(owner->time_factor, interval, end);
    };
    if (!(setup.fluid && outruns(&*setup.fluid)) &&
        std::ranges::none_of(io::boundaries_of(setup), outruns))
      continue;
    warnings.push_back(fmt::format(
        "{}: {} has a row every {:g}, and a time_factor turns faster than that can show, so the "
        "table's means and frequencies may be false. Give it ten rows a cycle.",
        setup.place_of("output"), table.file, interval));
    return;
  }
}

}  // namespace lbm::solver
