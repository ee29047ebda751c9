#include "io/report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/case/tables.hpp"
#include "io/report/columns.hpp"
#include "io/report/plot.hpp"
#include "io/report/results_table.hpp"
#include "io/report/spike.hpp"

namespace lbm::io {
namespace {

using ColumnNames = std::vector<std::string>;

/// Keeps the page small for a pack of many bodies.
constexpr std::size_t most_plotted = 8;
constexpr std::size_t most_listed = 100;

/// As many as have colours of their own.
constexpr std::size_t most_series = 7;

/// Those of the named columns that exist, from row `first` on, against time.
std::string history_svg(const Columns& table, const std::string& title, const ColumnNames& names,
                        std::size_t first = 0, bool logarithmic = false) {
  const auto tail = [&](const std::string& name) {
    std::vector<double> values = table[name];
    values.erase(values.begin(), values.begin() + std::min(first, values.size()));
    return values;
  };
  Plot plot{title, {"time"}, {"", logarithmic}, {}};
  for (const std::string& name : names) {
    if (auto values = tail(name); !values.empty()) {
      plot.series.push_back({name, tail("time"), std::move(values)});
    }
  }
  if (plot.series.empty()) return "";
  return plot_svg(first == 0 ? without_spike(std::move(plot)) : plot);
}

std::string left_out_html(std::size_t count, const char* folder) {
  if (count <= most_listed) return "";
  return fmt::format("<p>{} more are in the folder {}.</p>\n", count - most_listed, folder);
}

std::vector<TableLayout> tables_in(const std::string& folder, const Case& setup) {
  std::vector<TableLayout> tables = tables_of(setup);
  std::erase_if(tables, [&](const TableLayout& table) { return !table.name.starts_with(folder); });
  return tables;
}

std::string listed_results_html(const Results& results, const std::vector<TableLayout>& tables) {
  std::vector<std::string> names;
  for (std::size_t i = 0; i < std::min(tables.size(), most_listed); ++i) {
    names.push_back(tables[i].name);
  }
  return results_html(results, names);
}

/// One of the fluxes' columns, for the first surfaces that it crosses.
std::string flux_svg(const std::filesystem::path& folder, const std::vector<TableLayout>& tables,
                     const Results& results, std::size_t column, const std::string& title) {
  Plot plot{title, {"time"}};
  for (const TableLayout& layout : tables) {
    const auto found = results.find(layout.name);
    if (found == results.end() || column >= layout.series.size() ||
        is_only_zeros(found->second[column]))
      continue;
    const Columns table = read_columns(folder / layout.file);
    plot.series.push_back(
        {layout.name.substr(layout.name.find('/') + 1), table.values[1], table.values[2 + column]});
    if (plot.series.size() == most_series) break;
  }
  return plot.series.empty() ? "" : plot_svg(without_spike(std::move(plot)));
}

std::vector<ColumnNames> probed_groups(const Columns& table) {
  std::vector<ColumnNames> groups(1);
  for (std::size_t column = 2; column < table.names.size(); ++column) {
    const std::string& name = table.names[column];
    if (name == "ux" || name == "uy" || name == "uz") {
      groups[0].push_back(name);
    } else if (name != "x" && name != "y" && name != "z") {
      groups.push_back({name});
    }
  }
  if (groups[0].empty()) groups.erase(groups.begin());
  return groups;
}

/// The last profile, against the one coordinate that varies or else the distance along the points.
std::string profile_svgs(const Columns& table, const ProbeOutput& probe) {
  std::vector<std::string> varying;
  std::vector<double> distance(table.rows());
  for (const char* axis : {"x", "y", "z"}) {
    const std::vector<double> values = table[axis];
    if (std::ranges::count(values, values.empty() ? 0 : values[0]) == std::ssize(values)) continue;
    varying.emplace_back(axis);
    for (std::size_t i = 1; i < values.size(); ++i) {
      distance[i] = std::hypot(distance[i], values[i] - values[i - 1]);
    }
  }
  std::partial_sum(distance.begin(), distance.end(), distance.begin());
  const bool straight = varying.size() == 1;
  std::string svgs;
  for (const ColumnNames& group : probed_groups(table)) {
    Plot plot{fmt::format("{} at time {:.6g}", probe.name, table.values[1].back()),
              {straight ? varying[0] : "distance along the points"}};
    for (const std::string& name : group) {
      plot.series.push_back(
          {name, straight ? table[varying[0]] : distance, table[name], table.rows() <= 40});
    }
    svgs += plot_svg(plot);
  }
  return svgs;
}

/// A few points, each through time.
std::string point_history_svgs(const Columns& table, const ProbeOutput& probe) {
  const std::size_t points = probe.points.size();
  std::string svgs;
  for (const ColumnNames& group : probed_groups(table)) {
    Plot plot{probe.name, {"time"}};
    for (const std::string& name : group) {
      const std::vector<double> values = table[name];
      for (std::size_t point = 0; point < points; ++point) {
        Series& series = plot.series.emplace_back();
        series.name = points == 1 ? name : fmt::format("{}, point {}", name, point + 1);
        for (std::size_t row = point; row < values.size(); row += points) {
          series.x.push_back(table.values[1][row]);
          series.y.push_back(values[row]);
        }
      }
    }
    svgs += plot_svg(without_spike(std::move(plot)));
  }
  return svgs;
}

}  // namespace

std::string convergence_html(const std::filesystem::path& folder, const Case& setup,
                             const Results& results) {
  const Columns table = read_columns(folder / "monitor.csv");
  std::string html = results_html(results, {"monitor"});
  html += history_svg(table, "Residual", {"residual"}, 1, true);
  if (setup.fluid) {
    html += history_svg(table, "Mean kinetic energy", {"kinetic_energy"});
    html += history_svg(table, "Velocity", {"max_speed", "mean_ux", "mean_uy", "mean_uz"});
    html += history_svg(table, "Mass", {"mass"});
  }
  for (const Scalar& scalar : setup.scalars) {
    html += history_svg(table, "Mean of " + scalar.name,
                        {"mean_" + scalar.name, "fluid_mean_" + scalar.name});
  }
  return html;
}

std::string forces_html(const std::filesystem::path& folder, const Case& setup,
                        const Results& results) {
  const std::vector<TableLayout> tables = tables_in("forces/", setup);
  std::string html = listed_results_html(results, tables) + left_out_html(tables.size(), "forces");
  for (std::size_t i = 0; i < std::min(tables.size(), most_plotted); ++i) {
    const std::string name = tables[i].name.substr(tables[i].name.find('/') + 1);
    const Columns table = read_columns(folder / tables[i].file);
    const ColumnNames shown =
        table["cx"].empty() ? ColumnNames{"fx", "fy", "fz"} : ColumnNames{"cx", "cy", "cz"};
    html += history_svg(table, name, shown);
    html += history_svg(table, name + ", second half", shown, table.rows() / 2);
    html += history_svg(table, name + ", velocity", {"ux", "uy", "uz"});
    html += history_svg(table, name + ", power that it takes from the fluid", {"power"});
  }
  return html;
}

std::string fluxes_html(const std::filesystem::path& folder, const Case& setup,
                        const Results& results) {
  const std::vector<TableLayout> tables = tables_in("fluxes/", setup);
  std::string html = listed_results_html(results, tables);
  if (html.empty()) return "";
  html += left_out_html(tables.size(), "fluxes");
  const auto width = [](const TableLayout& table) { return table.series.size(); };
  const ColumnNames names = std::ranges::max(tables, {}, width).series;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const bool is_flux = column <= setup.scalars.size();
    html += flux_svg(folder, tables, results, column,
                     names[column] + (is_flux ? " into the fluid" : " on the openings"));
  }
  return html;
}

std::string probes_html(const std::filesystem::path& folder, const Case& setup,
                        const Results& results) {
  const std::vector<ProbeOutput>& probes = setup.output.probes;
  std::vector<TableLayout> followed = tables_in("probes/", setup);
  std::erase_if(followed, [](const TableLayout& table) {
    return table.schedule.unit == Schedule::Unit::at_end;
  });
  std::string html = listed_results_html(results, followed);
  for (std::size_t i = 0; i < std::min(probes.size(), most_listed); ++i) {
    const bool is_profile = probes[i].points.size() > 4;
    const Columns table = read_columns(folder / table_file("probes", probes[i].name),
                                       is_profile ? KeptRows::last_step : KeptRows::all);
    if (table.rows() == 0 || table.names.size() < 3) continue;
    if (is_profile) {
      html += profile_svgs(table, probes[i]);
    } else if (table.rows() > probes[i].points.size()) {
      html += point_history_svgs(table, probes[i]);
    } else {
      ColumnNames cells(table.names.begin() + 1, table.names.end());
      cells[0] = probes[i].name;
      html += "<table>" + row_html(cells, true);
      for (std::size_t row = 0; row < table.rows(); ++row) {
        cells = {fmt::format("point {}", row + 1)};
        for (std::size_t column = 2; column < table.names.size(); ++column) {
          cells.push_back(fmt::format("{:.6g}", table.values[column][row]));
        }
        html += row_html(cells);
      }
      html += "</table>\n";
    }
  }
  return html + left_out_html(probes.size(), "probes");
}

}  // namespace lbm::io
