#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "comm/stopwatch.hpp"
#include "io/statistics/statistics.hpp"

namespace lbm::solver {

enum class RunStatus { running, finished, steady, converged, stopped, diverged, failed };

struct LevelSummary {
  double spacing = 0;
  std::int64_t fluid_cells = 0;
  double balance = 1;
  std::string layout;
};

/// What summary.json holds. Every rank keeps it, so that whichever fails can write it.
struct Summary {
  std::filesystem::path folder;
  std::filesystem::path file;  ///< Empty until the folder is this run's.
  Stopwatch clock;             ///< Of this invocation.

  RunStatus status = RunStatus::running;
  std::string message;  ///< Why the run stopped, diverged or failed.
  std::int64_t first_step = 0;
  std::int64_t steps = 0;
  double time_step = 0;
  std::optional<double> residual;
  std::int64_t cells = 0;
  std::int64_t fluid_cells = 0;
  std::vector<LevelSummary> levels;
  int ranks = 1;
  int working_ranks = 1;
  double balance = 1;
  std::string halo;
  std::string device;
  std::string precision;
  std::string storage;
  std::string layout;
  int bytes_per_update = 0;
  std::int64_t device_bytes = 0;  ///< Of all ranks together.
  std::vector<std::string> warnings;
  std::vector<std::pair<std::string, std::array<double, 3>>> y_plus;  ///< Low, median and high.
  io::Results results;  ///< On the root, once the run is over.

  double setup_seconds = 0;
  double step_seconds = 0;  ///< The time loop less the two below.
  double output_seconds = 0;
  double checkpoint_seconds = 0;

  double mlups() const;
};

void write_summary(const Summary& summary);

/// Writes the summary of a run that had begun, if that can still be done.
void record_failure(Summary& summary, const std::string& message);

/// The step at which the run in a summary was complete, if it was.
std::optional<std::int64_t> completed_step(const std::filesystem::path& file);

inline const std::string summary_name = "summary.json";

/// Those of a summary file; none if it cannot be read.
std::vector<std::string> recorded_warnings(const std::filesystem::path& file);

}  // namespace lbm::solver
