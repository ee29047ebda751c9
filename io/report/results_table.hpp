#pragma once

#include <string>
#include <vector>

#include "io/statistics/statistics.hpp"

namespace lbm::io {

/// A row for each column of the named tables, but for those that are only zeros.
std::string results_html(const Results& results, const std::vector<std::string>& tables);

/// A table row that starts with a heading, or has only headings. The text is escaped here.
std::string row_html(const std::vector<std::string>& cells, bool headings = false);

bool is_only_zeros(const ColumnResult& column);

}  // namespace lbm::io
