#include "solver/bench/plots.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace lbm::solver {
namespace {

std::string kernel_label(const BenchRow& row) {
  return fmt::format("{} {} {} {}{}", row.kernel.lattice, row.kernel.collision,
                     row.kernel.precision, row.kernel.storage, row.cse ? "" : ", no CSE");
}

io::Series series_through(const std::string& name, const std::map<double, double>& points) {
  io::Series series{.name = name, .markers = true};
  for (const auto& [x, y] : points) {
    series.x.push_back(x);
    series.y.push_back(y);
  }
  return series;
}

}  // namespace

io::Plot size_plot(const std::vector<BenchRow>& rows, const std::string& device) {
  std::map<std::string, std::map<double, double>> lines;
  for (const BenchRow& row : rows) {
    double& fastest = lines[kernel_label(row)][static_cast<double>(comm::product(row.cells))];
    fastest = std::max(fastest, row.mlups);
  }
  io::Plot plot{device, {"cells", true}, {.label = "MLUPS", .from_zero = true}};
  for (const auto& [name, points] : lines) plot.series.push_back(series_through(name, points));
  return plot;
}

io::Plot scaling_plot(const std::vector<BenchRow>& rows, const std::string& device, bool weak) {
  std::map<std::pair<std::string, bool>, std::map<double, double>> lines;
  for (const BenchRow& row : rows) {
    const std::string name = fmt::format("{}, size {}", kernel_label(row), row.size);
    lines[{name, row.predicted}][row.ranks] = 100 * row.efficiency.value_or(0);
  }
  io::Plot plot{fmt::format("{} scaling on {}", weak ? "Weak" : "Strong", device),
                {"ranks", true},
                {.label = "efficiency, %", .from_zero = true}};
  for (const auto& [key, points] : lines) {
    const auto& [name, predicted] = key;
    plot.series.push_back(
        series_through((predicted ? "predicted: " : "measured: ") + name, points));
    plot.series.back().dashed = predicted;
  }
  return plot;
}

}  // namespace lbm::solver
