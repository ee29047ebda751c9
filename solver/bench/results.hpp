#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "solver/bench/request.hpp"
#include "solver/tuning/database.hpp"

namespace lbm::solver {

struct BenchRow {
  KernelKey kernel;
  bool cse = true;
  std::int64_t size = 0;
  comm::Index3 cells{};
  codegen::KernelShape shape;
  int ranks = 1;
  int nodes = 1;
  std::array<int, 3> decomposition{1, 1, 1};

  std::vector<double> samples;  ///< MLUPS. A prediction has none.
  double mlups = 0;
  double step_seconds = 0;
  int bytes_per_update = 0;
  std::int64_t device_bytes = 0;  ///< On the rank that takes most.
  double copy_gb_per_s = 0;       ///< Of the row's ranks together.
  std::string compiler_report;
  HaloReport halo;

  std::optional<double> efficiency;
  std::optional<PhaseSeconds> phases;
  std::string halo_axes;
  bool predicted = false;

  double copy_fraction() const { return 1e-3 * mlups * bytes_per_update / copy_gb_per_s; }
};

/// Such as "2 cells per item, work-group 128": what the storage uses of a shape.
std::string shape_text(const codegen::KernelShape& shape, const std::string& storage);

/// Prints each row as it comes and keeps the JSON file up to date, so that a benchmark that is cut
/// short loses nothing. Calls are collective.
class BenchResults {
 public:
  BenchResults(std::string command, const BenchRequest& request, std::string device,
               double copy_gb_per_s, const comm::World& world);

  /// Rank 0's row counts.
  void add(const BenchRow& row);
  void note(const std::string& text);
  void count_failure() { ++failures_; }

  const std::vector<BenchRow>& rows() const { return rows_; }
  int failures() const { return failures_; }

 private:
  void save() const;

  std::string command_;
  const BenchRequest& request_;
  std::string device_;
  double copy_gb_per_s_;
  comm::World world_;
  std::vector<BenchRow> rows_;
  std::vector<std::string> notes_;
  int failures_ = 0;
};

}  // namespace lbm::solver
