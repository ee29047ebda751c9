#include "solver/bench/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <utility>

#include "io/files/files.hpp"
#include "io/files/text.hpp"

namespace lbm::solver {
namespace {

constexpr const char* bench_columns =
    "{:<7} {:<11} {:<9} {:<11} {:<3} {:>14} {:<14} {:>5} {:>11} {:>6} {:>7}{}";

void print_at_once(const std::string& line) {
  std::puts(io::printable(line).c_str());
  std::fflush(stdout);
}

std::string short_shape(const BenchRow& row) {
  const codegen::KernelShape& shape = row.shape;
  if (row.kernel.storage == "populations") {
    return fmt::format("{}/{}", shape.cells_per_item, shape.work_group);
  }
  return fmt::format("{}/{}x{}/{}", shape.cells_per_item, shape.tile[0], shape.tile[1],
                     shape.depth);
}

std::string row_line(const BenchRow& row) {
  std::string cells = fmt::format("{}x{}", row.cells[0], row.cells[1]);
  if (row.kernel.lattice.starts_with("D3")) cells += fmt::format("x{}", row.cells[2]);
  std::string spread = "-";
  if (!row.samples.empty()) {
    const auto [slowest, fastest] = std::minmax_element(row.samples.begin(), row.samples.end());
    spread = fmt::format("{:.1f}%", 100 * (*fastest - *slowest) / row.mlups);
  }
  std::string rest;
  if (row.efficiency) rest += fmt::format(" {:>9.1f}%", 100 * *row.efficiency);
  if (!row.halo_axes.empty()) rest += "  " + row.halo_axes;
  if (!row.halo.description.empty()) rest += "  by " + row.halo.transport;
  if (row.predicted) rest += "  predicted";
  if (!row.compiler_report.empty()) rest += "  " + row.compiler_report;
  return fmt::format(bench_columns, row.kernel.lattice, row.kernel.collision, row.kernel.precision,
                     row.kernel.storage, row.cse ? "on" : "off", cells, short_shape(row), row.ranks,
                     fmt::format("{:.1f}", row.mlups), spread,
                     fmt::format("{:.1f}%", 100 * row.copy_fraction()), rest);
}

std::string phase_line(const BenchRow& row) {
  std::string line = fmt::format("  ms per step: {:.4f}; by phase:", 1e3 * row.step_seconds);
  for (const auto& [name, phase] : named_phases) {
    line += fmt::format("  {} {:.4f}", name, 1e3 * row.phases.value().*phase);
  }
  return line;
}

nlohmann::ordered_json row_json(const BenchRow& row) {
  nlohmann::ordered_json object{{"lattice", row.kernel.lattice},
                                {"collision", row.kernel.collision},
                                {"precision", row.kernel.precision},
                                {"storage", row.kernel.storage},
                                {"cse", row.cse},
                                {"size", row.size},
                                {"cells", row.cells},
                                {"work_group", row.shape.work_group},
                                {"cells_per_item", row.shape.cells_per_item},
                                {"tile", row.shape.tile},
                                {"depth", row.shape.depth},
                                {"ranks", row.ranks},
                                {"nodes", row.nodes},
                                {"decomposition", row.decomposition},
                                {"halo", row.halo.transport},
                                {"samples", row.samples},
                                {"mlups", row.mlups},
                                {"step_seconds", row.step_seconds},
                                {"bytes_per_update", row.bytes_per_update},
                                {"device_bytes", row.device_bytes},
                                {"copy_gb_per_s", row.copy_gb_per_s},
                                {"copy_fraction", row.copy_fraction()},
                                {"source", row.predicted ? "predicted" : "measured"}};
  if (row.efficiency) object["efficiency"] = *row.efficiency;
  if (!row.halo_axes.empty()) object["halo_axes"] = row.halo_axes;
  if (!row.compiler_report.empty()) object["compiler_report"] = row.compiler_report;
  if (row.phases) {
    for (const auto& [name, phase] : named_phases)
      object["phase_seconds"][name] = *row.phases.*phase;
  }
  return object;
}

}  // namespace

std::string shape_text(const codegen::KernelShape& shape, const std::string& storage) {
  return fmt::format("{} cells per item, ", shape.cells_per_item) +
         (storage == "populations"
              ? fmt::format("work-group {}", shape.work_group)
              : fmt::format("tile {}x{}, depth {}", shape.tile[0], shape.tile[1], shape.depth));
}

BenchResults::BenchResults(std::string command, const BenchRequest& request, std::string device,
                           double copy_gb_per_s, const comm::World& world)
    : command_(std::move(command)),
      request_(request),
      device_(std::move(device)),
      copy_gb_per_s_(copy_gb_per_s),
      world_(world) {
  save();
  if (!world_.is_root()) return;
  print_at_once(fmt::format("{}, {} rank{}: copy bandwidth {:.1f} GB/s", device_, world_.size(),
                            world_.size() == 1 ? "" : "s", copy_gb_per_s_));
}

void BenchResults::add(const BenchRow& row) {
  if (world_.is_root()) {
    if (rows_.empty()) {
      const std::string rest = std::string(row.efficiency ? " efficiency" : "") +
                               (row.halo_axes.empty() ? "" : "  exchanged");
      print_at_once(fmt::format(bench_columns, "lattice", "collision", "precision", "storage",
                                "cse", "cells", "shape", "ranks", "MLUPS", "spread", "of copy",
                                rest));
    }
    print_at_once(row_line(row));
    if (row.phases) print_at_once(phase_line(row));
  }
  for (const std::string& warning : row.halo.warnings) {
    if (std::ranges::count(notes_, "Warning: " + warning) == 0) note("Warning: " + warning);
  }
  rows_.push_back(row);
  save();
}

void BenchResults::note(const std::string& text) {
  if (world_.is_root()) print_at_once(text);
  notes_.push_back(text);
  save();
}

void BenchResults::save() const {
  if (request_.json_file.empty()) return;
  world_.together([&] {
    if (!world_.is_root()) return;
    nlohmann::ordered_json document{{"schema_version", 1},
                                    {"version", LBM_VERSION},
                                    {"command", command_},
                                    {"device", device_},
                                    {"copy_gb_per_s", copy_gb_per_s_},
                                    {"results", nlohmann::ordered_json::array()},
                                    {"notes", notes_}};
    for (const BenchRow& row : rows_) {
      document["results"].push_back(row_json(row));
      if (!row.predicted) continue;
      document["network"] = {{"gb_per_s", request_.network.gb_per_s},
                             {"latency_us", request_.network.latency_us},
                             {"gpus_per_node", request_.network.gpus_per_node},
                             {"link_gb_per_s", request_.network.link_gb_per_s}};
    }
    io::replace_file(request_.json_file,
                     document.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n");
  });
}

}  // namespace lbm::solver
