#include "io/report/sections.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "io/files/text.hpp"
#include "io/report/columns.hpp"
#include "io/report/plot.hpp"

namespace lbm::io {
namespace {

using ColumnNames = std::vector<std::string>;

/// Keeps the page small for a pack of many bodies.
constexpr std::size_t most_plotted = 8;
constexpr std::size_t most_listed = 100;

std::filesystem::path table_path(const std::filesystem::path& folder, const std::string& name) {
  return folder / (safe_file_name(name) + ".csv");
}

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
  return plot.series.empty() ? "" : plot_svg(plot);
}

std::string left_out_html(std::size_t count, const char* folder) {
  if (count <= most_listed) return "";
  return fmt::format("<p>{} more are in the folder {}.</p>\n", count - most_listed, folder);
}

std::string force_rows_html(const std::string& body, const Columns& table) {
  std::vector<std::string> last{body + ", at the end"};
  std::vector<std::string> mean{body + ", mean of the second half"};
  for (std::size_t column = 2; column < table.names.size(); ++column) {
    const std::vector<double>& values = table.values[column];
    const auto half = values.begin() + std::ssize(values) / 2;
    last.push_back(fmt::format("{:.6g}", values.back()));
    mean.push_back(
        fmt::format("{:.6g}", std::accumulate(half, values.end(), 0.0) / (values.end() - half)));
  }
  return row_html(last) + row_html(mean);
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
    svgs += plot_svg(plot);
  }
  return svgs;
}

}  // namespace

std::string row_html(const std::vector<std::string>& cells, bool headings) {
  std::string html = "<tr>";
  for (const std::string& cell : cells) {
    html += fmt::format("<{0}>{1}</{0}>", headings || &cell == cells.data() ? "th" : "td",
                        escape_xml(cell));
  }
  return html + "</tr>\n";
}

std::string convergence_html(const std::filesystem::path& folder, const Case& setup) {
  const Columns table = read_columns(folder / "monitor.csv");
  std::string html = history_svg(table, "Residual", {"residual"}, 1, true);
  if (setup.fluid) {
    html += history_svg(table, "Mean kinetic energy", {"kinetic_energy"});
    html += history_svg(table, "Velocity", {"max_speed", "mean_ux", "mean_uy", "mean_uz"});
    html += history_svg(table, "Mass", {"mass"});
  }
  for (const Scalar& scalar : setup.scalars) {
    html += history_svg(table, "Mean of " + scalar.name, {"mean_" + scalar.name});
  }
  return html;
}

std::string forces_html(const std::filesystem::path& folder, const Case& setup) {
  std::string rows;
  std::string plots;
  for (std::size_t i = 0; i < std::min(setup.bodies.size(), most_listed); ++i) {
    const std::string& name = setup.bodies[i].name;
    const Columns table = read_columns(table_path(folder / "forces", name));
    if (table.rows() == 0 || table.names.size() < 3) continue;
    if (rows.empty()) {
      ColumnNames headings(table.names.begin() + 1, table.names.end());
      headings[0] = "body";
      rows = row_html(headings, true);
    }
    rows += force_rows_html(name, table);
    if (i >= most_plotted) continue;
    const ColumnNames shown =
        table["cx"].empty() ? ColumnNames{"fx", "fy", "fz"} : ColumnNames{"cx", "cy", "cz"};
    // The start of a run is often a spike that would flatten the rest.
    plots += history_svg(table, name, shown);
    plots += history_svg(table, name + ", second half", shown, table.rows() / 2);
  }
  if (rows.empty()) return "";
  return "<table>" + rows + "</table>\n" + left_out_html(setup.bodies.size(), "forces") + plots;
}

std::string fluxes_html(const std::filesystem::path& folder, const Case& setup) {
  ColumnNames surfaces;
  for (std::size_t face = 0; face < face_names.size(); ++face) {
    surfaces.emplace_back(face_names[face]);
    for (const Patch& patch : setup.faces[face]) {
      if (!patch.name.empty() && std::ranges::count(surfaces, patch.name) == 0) {
        surfaces.push_back(patch.name);
      }
    }
  }
  for (const Body& body : setup.bodies) surfaces.push_back(body.name);
  std::string rows;
  for (std::size_t i = 0; i < std::min(surfaces.size(), most_listed); ++i) {
    const Columns table =
        read_columns(table_path(folder / "fluxes", surfaces[i]), KeptRows::last_step);
    if (table.rows() == 0) continue;
    ColumnNames headings{"into the fluid, at the end"};
    std::vector<std::string> cells{surfaces[i]};
    bool flows = false;
    for (std::size_t column = 2; column < table.names.size(); ++column) {
      headings.push_back(table.names[column]);
      cells.push_back(fmt::format("{:.6g}", table.values[column].back()));
      flows = flows || table.values[column].back() != 0;
    }
    if (flows) rows += (rows.empty() ? row_html(headings, true) : "") + row_html(cells);
  }
  return rows.empty() ? ""
                      : "<table>" + rows + "</table>\n" + left_out_html(surfaces.size(), "fluxes");
}

std::string probes_html(const std::filesystem::path& folder, const Case& setup) {
  const std::vector<ProbeOutput>& probes = setup.output.probes;
  std::string html;
  for (std::size_t i = 0; i < std::min(probes.size(), most_listed); ++i) {
    const bool is_profile = probes[i].points.size() > 4;
    const Columns table = read_columns(table_path(folder / "probes", probes[i].name),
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
