#pragma once

#include <string>
#include <vector>

#include "io/case/case.hpp"

// The CSV tables that a case has. Their columns are those after "step", and begin with "time".
namespace lbm::io {

std::vector<std::string> monitor_columns(const Case& setup);
std::vector<std::string> flux_columns(const Case& setup, const std::string& surface);
std::vector<std::string> force_columns(const Case& setup, const Body& body);
std::vector<std::string> probe_columns(const Case& setup);

/// Within the output folder.
std::string table_file(const std::string& folder, const std::string& name);

/// A probe with more is a profile, which has no statistics.
constexpr std::size_t most_followed_points = 16;

struct TableLayout {
  std::string name;  ///< As users give it, such as forces/car.
  std::string file;
  Schedule schedule;
  std::size_t points = 1;       ///< The rows of one step.
  std::size_t coordinates = 0;  ///< The columns after the time that only say where a point is.

  /// The other columns, for one point after another. With several points they end in @1, @2, ...
  std::vector<std::string> series;
};

/// All but the profiles.
std::vector<TableLayout> tables_of(const Case& setup);

}  // namespace lbm::io
