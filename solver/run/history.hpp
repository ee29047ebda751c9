#pragma once

#include <span>
#include <vector>

#include "io/case/tables.hpp"
#include "io/statistics/statistics.hpp"
#include "solver/observers/timetable.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {

/// A table's series at evenly spaced steps: the last unbroken run of the rows on its schedule. So
/// the row that an earlier end added changes nothing.
class TableHistory {
 public:
  /// Begins with the rows that the table's file holds.
  TableHistory(io::TableLayout layout, const Problem& problem);

  /// `values` begin with the time. A step that is already there is passed over.
  void add_row(std::int64_t step, std::span<const double> values);

  const io::TableLayout& layout() const { return layout_; }
  io::Samples times() const { return times_; }
  io::Samples series(std::size_t index) const { return series_.at(index); }

  /// The sample that output.statistics begins with, if the case gives it. It may be yet to come.
  std::optional<std::size_t> given_first() const;

  /// None if the table has no rows.
  std::vector<io::ColumnResult> results(bool with_statistics) const;

 private:
  void add_step();

  struct Rows {
    std::int64_t step = -1;
    double time = 0;
    std::vector<double> coordinates;
    std::vector<double> values;
  };

  io::TableLayout layout_;
  Timetable timetable_;
  std::optional<double> start_time_;
  Rows gathered_;
  Rows last_;
  std::int64_t next_step_ = 0;
  std::vector<double> times_;
  std::vector<std::vector<double>> series_;
};

/// From the files in the output folder.
io::Results results_of(const Problem& problem, bool with_statistics);

}  // namespace lbm::solver
