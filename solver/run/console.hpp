#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace lbm::solver {

/// Labels and what they stand for.
using Overview = std::vector<std::pair<std::string, std::string>>;

struct Progress {
  std::int64_t step = 0;
  std::int64_t last_step = 0;
  double time = 0;
  double mlups = 0;
  double seconds = 0;  ///< Since the time loop began.
  double seconds_left = 0;
  std::optional<double> residual;
};

/// What one rank says for all. Results and warnings are shown even when it is quiet.
class Console {
 public:
  Console(bool speaks, bool quiet);
  ~Console() { clear_bar(); }
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;

  void result(const std::string& text);
  void note(const std::string& text);
  void show(const Overview& overview);
  void warn(const std::string& text);

  /// A bar on a terminal. In a log, lines that come less often as the run goes on.
  void show(const Progress& progress);

  const std::vector<std::string>& warnings() const { return warnings_; }

 private:
  void clear_bar();

  bool speaks_;
  bool quiet_;
  bool terminal_;
  bool bar_shown_ = false;
  double next_progress_ = 0;
  std::vector<std::string> warnings_;
};

/// Such as "12.3 s" or "1:02:03".
std::string duration_text(double seconds);

}  // namespace lbm::solver
