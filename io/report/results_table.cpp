#include "io/report/results_table.hpp"

#include <fmt/format.h>

#include <utility>

#include "io/files/text.hpp"

namespace lbm::io {
namespace {

std::string interval_text(const Statistics& statistics) {
  if (!statistics.interval) {
    return statistics.course == Course::too_short ? "none: too few rows" : "none: still drifting";
  }
  return fmt::format("± {:.2g}{}", *statistics.interval,
                     statistics.course == Course::settling ? ", settling" : "");
}

std::string result_row_html(const std::string& table, const ColumnResult& column) {
  std::vector<std::string> cells{table, column.name, fmt::format("{:.6g}", column.last)};
  if (const std::optional<Statistics>& statistics = column.statistics) {
    cells.insert(cells.end(),
                 {fmt::format("{:.6g}", statistics->mean), interval_text(*statistics),
                  fmt::format("{:.3g}", statistics->rms),
                  statistics->frequency ? fmt::format("{:.4g}", *statistics->frequency) : "",
                  fmt::format("{:.6g}", column.from_time)});
  }
  return row_html(cells);
}

}  // namespace

std::string results_html(const Results& results, const std::vector<std::string>& tables) {
  std::string rows;
  for (const std::string& table : tables) {
    const auto found = results.find(table);
    if (found == results.end()) continue;
    std::string heading = table.substr(table.find('/') + 1);
    for (const ColumnResult& column : found->second) {
      if (!is_only_zeros(column)) rows += result_row_html(std::exchange(heading, ""), column);
    }
  }
  if (rows.empty()) return "";
  const std::string headings = row_html(
      {"", "column", "at the end", "mean", "95% interval", "rms", "frequency", "from time"}, true);
  return "<table>" + headings + rows + "</table>\n";
}

std::string row_html(const std::vector<std::string>& cells, bool headings) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) {
    html += fmt::format("<{0}>{1}</{0}>", headings || &cell == cells.data() ? "th" : "td",
                        escape_xml(cell));
  }
  return html + "</tr>\n";
}

bool is_only_zeros(const ColumnResult& column) {
  const std::optional<Statistics>& statistics = column.statistics;
  return column.last == 0 && (!statistics || (statistics->mean == 0 && statistics->rms == 0));
}

}  // namespace lbm::io
