#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace lbm::solver {

struct RunView;

/// What the command line of lbm-solve asks for.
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

  /// Collective among the ranks that work. It gets the state of a complete run, also of one that a
  /// restart finds complete.
  std::function<void(const RunView&)> at_end;

  /// Whether the case is looked at and not run.
  bool only_inspects() const { return dry_run || emit_kernel || verify; }
};

}  // namespace lbm::solver
