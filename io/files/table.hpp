#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace lbm::io {

/// What is enough to tell later that a table has lost rows, or the end of its last one.
struct TableExtent {
  std::int64_t rows = 0;
  std::string last_value;
};

/// A CSV file whose rows begin with their step. Numbers are the shortest that read back exactly.
class Table {
 public:
  /// Goes on with the file if there is one. `columns` are those after "step", and `written` is what
  /// the file should hold, if that is known.
  Table(std::filesystem::path file, const std::vector<std::string>& columns,
        const std::optional<TableExtent>& written = {});

  /// Saves what it can of the last rows of a run that fails.
  ~Table();
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  /// Does nothing if the file has rows of this step from an earlier invocation.
  void add_row(std::int64_t step, const std::vector<double>& values);

  /// Hands the rows so far to the system, and with `durable` waits until they are on the disk.
  /// A file that was deleted meanwhile is begun anew, and one that was edited is taken as it is.
  void flush(bool durable);

  /// Of the rows that have been flushed.
  const TableExtent& extent() const { return extent_; }

  /// A warning, if rows were found missing since the last call.
  std::optional<std::string> take_loss();

 private:
  /// Makes the file ready for more rows. False, with no change, if its columns are not ours.
  bool take_up(const std::optional<TableExtent>& written);

  std::filesystem::path file_;
  std::string header_;
  TableExtent extent_;
  std::uintmax_t bytes_ = 0;
  std::int64_t inherited_step_ = -1;
  std::string pending_;
  std::optional<std::string> loss_;
};

/// Drops the rows after a step and any unfinished one.
void trim_table(const std::filesystem::path& file, std::int64_t last_step);

}  // namespace lbm::io
