#include "solver/run/history.hpp"

#include <algorithm>

#include "io/report/columns.hpp"

namespace lbm::solver {

TableHistory::TableHistory(io::TableLayout layout, const Problem& problem)
    : layout_(std::move(layout)),
      timetable_(layout_.schedule, problem.units.time),
      start_time_(problem.setup.output.statistics_start),
      series_(layout_.series.size()) {
  const std::size_t width = 2 + layout_.coordinates + series_.size() / layout_.points;
  io::read_rows(problem.setup.output.directory / layout_.file, [&](std::span<const double> row) {
    const bool has_step = row[0] >= 0 && row[0] < 1e18;
    if (row.size() == width && has_step) add_row(static_cast<std::int64_t>(row[0]), row.subspan(1));
  });
}

void TableHistory::add_row(std::int64_t step, std::span<const double> values) {
  if (step <= last_.step) return;
  if (step != gathered_.step) gathered_ = {step, values[0]};
  const auto first_value = values.begin() + 1 + layout_.coordinates;
  gathered_.coordinates.insert(gathered_.coordinates.end(), values.begin() + 1, first_value);
  gathered_.values.insert(gathered_.values.end(), first_value, values.end());
  if (gathered_.values.size() == series_.size()) add_step();
}

void TableHistory::add_step() {
  using Unit = io::Schedule::Unit;
  const bool is_regular =
      layout_.schedule.unit == Unit::steps || layout_.schedule.unit == Unit::time;
  const bool has_gap = is_regular && gathered_.step > next_step_;
  if (has_gap || gathered_.coordinates != last_.coordinates) {
    times_.clear();
    for (std::vector<double>& series : series_) series.clear();
  }
  std::swap(last_, gathered_);
  if (is_regular && timetable_.next_after(last_.step - 1) != last_.step) return;
  next_step_ = timetable_.next_after(last_.step);
  times_.push_back(last_.time);
  for (std::size_t i = 0; i < series_.size(); ++i) series_[i].push_back(last_.values[i]);
}

std::optional<std::size_t> TableHistory::given_first() const {
  if (!start_time_) return std::nullopt;
  // A time that is a row's but for rounding includes that row.
  return std::ranges::lower_bound(times_, *start_time_ * (1 - 1e-12)) - times_.begin();
}

std::vector<io::ColumnResult> TableHistory::results(bool with_statistics) const {
  std::vector<io::ColumnResult> results;
  const std::optional<std::size_t> first = given_first();
  for (std::size_t i = 0; i < last_.values.size(); ++i) {
    results.push_back({layout_.series[i], last_.values[i]});
    if (!with_statistics || first.value_or(0) >= times_.size()) continue;
    io::Statistics statistics = io::statistics_of(series_[i], first);
    if (statistics.frequency) {
      *statistics.frequency *= (times_.size() - 1) / (times_.back() - times_.front());
    }
    results.back().statistics = statistics;
    results.back().from_time = times_[statistics.first];
  }
  return results;
}

io::Results results_of(const Problem& problem, bool with_statistics) {
  io::Results results;
  for (const io::TableLayout& table : io::tables_of(problem.setup)) {
    std::vector<io::ColumnResult> columns = TableHistory(table, problem).results(with_statistics);
    if (!columns.empty()) results[table.name] = std::move(columns);
  }
  return results;
}

}  // namespace lbm::solver
