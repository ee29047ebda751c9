#pragma once

#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace lbm::io {

/// A CSV file of numbers, as the solver writes them: step and time come first.
struct Columns {
  std::vector<std::string> names;
  std::vector<std::vector<double>> values;  ///< For each name.

  std::size_t rows() const { return values.empty() ? 0 : values[0].size(); }

  /// Empty if there is no such column.
  std::vector<double> operator[](const std::string& name) const;
};

enum class KeptRows { all, last_step };

/// No rows if the file is missing. A row that is cut short is left out.
Columns read_columns(const std::filesystem::path& file, KeptRows kept = KeptRows::all);

using RowTaker = std::function<void(std::span<const double>)>;

/// The same rows, one at a time.
void read_rows(const std::filesystem::path& file, const RowTaker& take);

}  // namespace lbm::io
