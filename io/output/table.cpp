#include "io/output/table.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <charconv>
#include <fstream>
#include <limits>
#include <utility>

#include "comm/failure.hpp"
#include "io/output/files.hpp"
#include "io/output/text.hpp"

namespace lbm::io {

Table::Table(std::filesystem::path file, const std::vector<std::string>& columns)
    : file_(std::move(file)) {
  std::string header = "step";
  for (const std::string& column : columns) header += "," + csv_field(column);
  std::string found;
  if (!std::getline(std::ifstream(file_), found)) {
    replace_file(file_, header + "\n");
  } else if (found == header) {
    inherited_step_ = trim_table(file_, std::numeric_limits<std::int64_t>::max());
  } else {
    throw Failure(
        fmt::format("cannot go on with {}: its first line is no longer \"{}\". Move the "
                    "file away, and the run will begin a new one.",
                    file_.string(), header));
  }
}

Table::~Table() {
  try {
    flush(false);
  } catch (const std::exception&) {
    // The first failure is the one to report.
  }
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
  // Opened each time, so that a case may have more bodies than a process may have open files.
  const Descriptor descriptor(file_, O_WRONLY | O_APPEND);
  descriptor.write(std::exchange(pending_, {}));
  if (durable) descriptor.sync();
}

std::int64_t trim_table(const std::filesystem::path& file, std::int64_t last_step) {
  std::ifstream stream(file, std::ios::binary);
  std::string line;
  if (!std::getline(stream, line)) return -1;
  std::uintmax_t kept_bytes = line.size() + 1;
  std::int64_t kept_step = -1;
  while (std::getline(stream, line) && !stream.eof()) {
    std::int64_t step = 0;
    const auto parsed = std::from_chars(line.data(), line.data() + line.size(), step);
    const bool is_row = parsed.ec == std::errc();
    if (is_row && step > last_step) break;
    // A power cut can leave zeros where rows were to be.
    if (line.find('\0') != std::string::npos) break;
    kept_bytes += line.size() + 1;
    if (is_row) kept_step = step;
  }
  std::error_code error;
  if (std::filesystem::file_size(file, error) > kept_bytes) {
    std::filesystem::resize_file(file, kept_bytes, error);
  }
  if (error) fail_to_write(file, error.value());
  return kept_step;
}

}  // namespace lbm::io
