#include "io/report/columns.hpp"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <limits>

namespace lbm::io {
namespace {

std::vector<std::string> read_header(std::istream& stream) {
  std::vector<std::string> names(1);
  bool quoted = false;
  for (char c = 0; stream.get(c) && (quoted || c != '\n');) {
    if (c == '"' && quoted && stream.peek() == '"') {
      names.back() += static_cast<char>(stream.get());
    } else if (c == '"') {
      quoted = !quoted;
    } else if (c == ',' && !quoted) {
      names.emplace_back();
    } else {
      names.back() += c;
    }
  }
  return names;
}

void read_rows_from(std::istream& stream, std::size_t width, const RowTaker& take) {
  std::vector<double> row;
  for (std::string line; std::getline(stream, line) && !stream.eof();) {
    row.clear();
    for (std::size_t start = 0; start <= line.size();) {
      const std::size_t end = std::min(line.find(',', start), line.size());
      std::from_chars(line.data() + start, line.data() + end,
                      row.emplace_back(std::numeric_limits<double>::quiet_NaN()));
      start = end + 1;
    }
    if (row.size() == width) take(row);
  }
}

}  // namespace

std::vector<double> Columns::operator[](const std::string& name) const {
  const auto found = std::ranges::find(names, name);
  return found == names.end() ? std::vector<double>{} : values[found - names.begin()];
}

void read_rows(const std::filesystem::path& file, const RowTaker& take) {
  std::ifstream stream(file);
  read_rows_from(stream, read_header(stream).size(), take);
}

Columns read_columns(const std::filesystem::path& file, KeptRows kept) {
  std::ifstream stream(file);
  Columns columns{read_header(stream), {}};
  columns.values.resize(columns.names.size());
  read_rows_from(stream, columns.names.size(), [&](std::span<const double> row) {
    const bool replaces =
        kept == KeptRows::last_step && columns.rows() > 0 && columns.values[0].back() != row[0];
    for (std::size_t i = 0; i < row.size(); ++i) {
      if (replaces) columns.values[i].clear();
      columns.values[i].push_back(row[i]);
    }
  });
  return columns;
}

}  // namespace lbm::io
