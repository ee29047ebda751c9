#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace lbm::io {

/// A CSV file whose rows begin with their step. Numbers are the shortest that read back exactly.
class Table {
 public:
  /// Goes on with the file if there is one. `columns` are those after "step".
  Table(std::filesystem::path file, const std::vector<std::string>& columns);

  /// Saves what it can of the last rows of a run that fails.
  ~Table();
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  /// Does nothing if the file has rows of this step from an earlier invocation.
  void add_row(std::int64_t step, const std::vector<double>& values);

  /// Hands the rows so far to the system, and with `durable` waits until they are on the disk.
  void flush(bool durable);

 private:
  std::filesystem::path file_;
  std::int64_t inherited_step_ = -1;
  std::string pending_;
};

/// Drops the rows after a step and any unfinished line. Returns the last step left, or -1.
std::int64_t trim_table(const std::filesystem::path& file, std::int64_t last_step);

}  // namespace lbm::io
