#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "io/case/reader/read_case.hpp"
#include "solver/run/signals.hpp"

namespace lbm::solver {

struct RunView;

/// What the command line of lbm-solve asks for, or a program that calls the library.
struct Request {
  std::filesystem::path case_file;
  std::vector<std::string> overrides;
  std::filesystem::path output;  ///< Empty for the case's own choice.
  bool overwrite = false;
  bool restart = false;
  std::filesystem::path restart_from;
  std::string device;
  std::string halo = "auto";
  bool share_gpu = false;
  bool dry_run = false;
  std::optional<int> ranks;  ///< To plan for, in a dry run.
  bool emit_kernel = false;
  bool verify = false;
  bool quiet = false;

  io::CaseExtras extras;
  std::function<int()> take_signal = take_stop_signal;  ///< One that stops the run, or 0.

  /// Collective among the ranks that work. It gets the state of a complete run, also of one that a
  /// restart finds complete.
  std::function<void(const RunView&)> at_end;

  /// Whether the case is looked at and not run.
  bool only_inspects() const { return dry_run || emit_kernel || verify; }
};

}  // namespace lbm::solver
