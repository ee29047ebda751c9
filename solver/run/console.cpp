#include "solver/run/console.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <filesystem>

#include "io/files/text.hpp"

namespace lbm::solver {
namespace {

bool output_reaches_terminal() {
  if (isatty(STDOUT_FILENO) == 0) return false;
  if (std::getenv("OMPI_COMM_WORLD_SIZE") == nullptr) return true;
  // mpirun gives each rank a pseudo-terminal, even when its own output goes to a file.
  std::error_code ignored;
  const std::string target =
      std::filesystem::read_symlink(fmt::format("/proc/{}/fd/1", getppid()), ignored);
  return target.starts_with("/dev/pts/") || target.starts_with("/dev/tty");
}

/// A log that cannot be written is no reason to lose a run.
void put_at_once(std::FILE* stream, const std::string& text) {
  std::fputs(text.c_str(), stream);
  std::fflush(stream);
}

}  // namespace

Console::Console(bool speaks, bool quiet)
    : speaks_(speaks), quiet_(quiet), terminal_(output_reaches_terminal()) {}

void Console::result(const std::string& text) {
  clear_bar();
  if (speaks_) put_at_once(stdout, io::printable(text) + "\n");
}

void Console::note(const std::string& text) {
  if (!quiet_) result(text);
}

void Console::show(const Overview& overview) {
  for (const auto& [label, text] : overview) note(fmt::format("{:<16} {}", label, text));
}

void Console::warn(const std::string& text) {
  clear_bar();
  warnings_.push_back(text);
  if (speaks_) put_at_once(stderr, "warning: " + io::printable(text) + "\n");
}

void Console::show(const Progress& progress) {
  if (!speaks_ || quiet_ || progress.seconds < std::max(next_progress_, terminal_ ? 0.0 : 1.0))
    return;
  const double share = static_cast<double>(progress.step) / static_cast<double>(progress.last_step);
  const std::string pace =
      fmt::format("{:.1f} MLUPS, {} left", progress.mlups, duration_text(progress.seconds_left));
  if (terminal_) {
    constexpr int width = 24;
    const std::string done(static_cast<std::size_t>(share * width), '#');
    put_at_once(stdout, fmt::format("\r[{:.<{}}] {:3.0f}% step {}, {}\x1b[K", done, width,
                                    std::floor(100 * share), progress.step, pace));
    bar_shown_ = true;
    next_progress_ = progress.seconds + 0.2;
    return;
  }
  note(fmt::format("step {} of {} ({:.0f}%), t = {:.6g}, {}{}", progress.step, progress.last_step,
                   std::floor(100 * share), progress.time,
                   progress.residual ? fmt::format("residual {:.2e}, ", *progress.residual) : "",
                   pace));
  next_progress_ = progress.seconds + std::clamp(progress.seconds / 2, 2.0, 60.0);
}

void Console::clear_bar() {
  if (std::exchange(bar_shown_, false)) put_at_once(stdout, "\r\x1b[K");
}

std::string duration_text(double seconds) {
  if (seconds < 60) return fmt::format("{:.1f} s", seconds);
  const std::int64_t whole = std::llround(std::min(seconds, 1e15));
  return fmt::format("{}:{:02}:{:02}", whole / 3600, whole / 60 % 60, whole % 60);
}

}  // namespace lbm::solver
