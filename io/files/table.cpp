#include "io/files/table.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>
#include <utility>

#include "comm/failure.hpp"
#include "io/files/files.hpp"
#include "io/files/text.hpp"

namespace lbm::io {
namespace {

/// Without the byte order mark and the carriage returns that a spreadsheet adds.
std::string as_we_write_it(std::string text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::erase(text, '\r');
  return text;
}

std::string last_value_of(std::string_view row) {
  return as_we_write_it(std::string(row.substr(row.rfind(',') + 1)));
}

std::ptrdiff_t separators_in(std::string_view line) {
  bool quoted = false;
  return std::ranges::count_if(line, [&](char c) {
    quoted = quoted != (c == '"');
    return c == ',' && !quoted;
  });
}

/// The sound part of a table's file, up to some step.
struct TableScan {
  TableExtent extent;
  std::int64_t last_step = -1;
  std::uintmax_t bytes = 0;
  bool lacks_line_end = false;
};

/// A last row with no line end may have been cut short, or saved so by an editor. It counts if it
/// has every column, and is the last one `written`, where that is known.
TableScan scan_table(const std::filesystem::path& file, std::int64_t last_step,
                     const std::optional<TableExtent>& written) {
  std::ifstream stream(file, std::ios::binary);
  TableScan scan;
  const auto keep = [&](const std::string& line) {
    scan.lacks_line_end = stream.eof();
    scan.bytes += line.size() + (stream.eof() ? 0 : 1);
  };
  std::string line;
  std::getline(stream, line);
  keep(line);
  const std::ptrdiff_t separators = separators_in(line);
  while (std::getline(stream, line)) {
    // A power cut can leave zeros where rows were to be.
    if (line.find('\0') != std::string::npos) break;
    std::int64_t step = 0;
    if (std::from_chars(line.data(), line.data() + line.size(), step).ec == std::errc()) {
      TableExtent extent{scan.extent.rows + 1, last_value_of(line)};
      const bool is_whole =
          !stream.eof() || (separators_in(line) == separators && !extent.last_value.empty() &&
                            (!written || extent.last_value == written->last_value));
      if (step > last_step || !is_whole) break;
      scan.extent = std::move(extent);
      scan.last_step = step;
    }
    keep(line);
  }
  return scan;
}

/// Whether the file ends after so many bytes, with a line feed.
bool ends_line_at(const std::filesystem::path& file, std::uintmax_t bytes) {
  std::ifstream stream(file, std::ios::binary);
  stream.seekg(static_cast<std::streamoff>(bytes) - 1);
  return stream.get() == '\n' && stream.peek() == std::ifstream::traits_type::eof();
}

void shorten_file(const std::filesystem::path& file, std::uintmax_t bytes) {
  std::error_code error;
  if (std::filesystem::file_size(file, error) > bytes) {
    std::filesystem::resize_file(file, bytes, error);
  }
  if (error) fail_to_write(file, error.value());
}

}  // namespace

Table::Table(std::filesystem::path file, const std::vector<std::string>& columns,
             const std::optional<TableExtent>& written)
    : file_(std::move(file)), header_("step") {
  for (const std::string& column : columns) header_ += "," + csv_field(column);
  if (take_up(written)) return;
  throw Failure(
      fmt::format("cannot go on with {}: its first line is no longer \"{}\". Move the "
                  "file away, and the run will begin a new one.",
                  file_.string(), header_));
}

Table::~Table() {
  try {
    flush(false);
  } catch (const std::exception&) {
    // The first failure is the one to report.
  }
}

bool Table::take_up(const std::optional<TableExtent>& written) {
  std::string found;
  if (!std::getline(std::ifstream(file_), found)) {
    replace_file(file_, header_ + "\n");
  } else if (found != header_) {
    if (as_we_write_it(found) != header_) return false;
    replace_file(file_, as_we_write_it(file_content(file_).value()));
  }
  const TableScan scan = scan_table(file_, std::numeric_limits<std::int64_t>::max(), written);
  shorten_file(file_, scan.bytes);
  if (scan.lacks_line_end) Descriptor(file_, O_WRONLY | O_APPEND).write("\n");
  bytes_ = scan.bytes + (scan.lacks_line_end ? 1 : 0);
  extent_ = scan.extent;
  inherited_step_ = scan.last_step;
  if (written && extent_.rows < written->rows) {
    loss_ = fmt::format(
        "{} has a gap: {} of the {} rows that the run wrote are gone{}. The run goes on writing "
        "there; take the missing rows from a copy, if you have one.",
        file_.string(), written->rows - extent_.rows, written->rows,
        extent_.rows > 0 ? fmt::format(", and the last one left is of step {}", scan.last_step)
                         : "");
  }
  return true;
}

void Table::add_row(std::int64_t step, const std::vector<double>& values) {
  if (step <= inherited_step_) return;
  pending_ += std::to_string(step);
  // Adding zero turns -0 into 0.
  for (const double value : values) pending_ += fmt::format(",{}", value + 0.0);
  pending_ += '\n';
}

void Table::flush(bool durable) {
  if (pending_.empty() && !durable) return;
  if (!ends_line_at(file_, bytes_) && !take_up(TableExtent(extent_))) {
    loss_ = fmt::format(
        "the first line of {} was changed during the run, but new rows still have the columns "
        "\"{}\". Edit a copy instead, and put that line back before a --restart.",
        file_.string(), header_);
    pending_.insert(0, "\n");
    bytes_ = std::filesystem::file_size(file_);
  }
  // Opened each time, so that a case may have more bodies than a process may have open files.
  const Descriptor descriptor(file_, O_WRONLY | O_APPEND);
  const std::string rows = std::exchange(pending_, {});
  descriptor.write(rows);
  bytes_ += rows.size();
  if (!rows.empty()) {
    extent_.rows += std::count(rows.begin() + 1, rows.end(), '\n');
    extent_.last_value = last_value_of(std::string_view(rows).substr(0, rows.size() - 1));
  }
  if (durable) descriptor.sync();
}

std::optional<std::string> Table::take_loss() { return std::exchange(loss_, std::nullopt); }

void trim_table(const std::filesystem::path& file, std::int64_t last_step) {
  // One that was saved in another form, such as UTF-16, is not ours to cut.
  std::string header;
  std::getline(std::ifstream(file), header);
  if (!as_we_write_it(header).starts_with("step,")) return;
  shorten_file(file, scan_table(file, last_step, std::nullopt).bytes);
}

}  // namespace lbm::io
