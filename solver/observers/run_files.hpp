#pragma once

#include <deque>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "comm/world.hpp"
#include "io/files/folder.hpp"
#include "io/files/table.hpp"

namespace lbm::solver {

/// Collective. Of the checkpoints in an output folder, in rising order.
std::vector<std::int64_t> checkpoint_steps(const std::filesystem::path& folder,
                                           const comm::World& world);

/// The output folder as all ranks see it. The root holds the lock and writes the tables. Files are
/// announced before the run begins, so that one in the way is found before anything is moved.
class RunFiles {
 public:
  /// Collective. Takes the lock. `warn` is called on the root, when a table has lost rows.
  RunFiles(std::filesystem::path folder, const comm::World& world,
           std::function<void(const std::string&)> warn);

  /// For a run that has no folder, and writes nothing.
  explicit RunFiles(const comm::World& world) : world_(world) {}

  /// The checkpoint of another run that this one began from, if any. Its own checkpoints name it.
  std::string origin;

  const std::filesystem::path& folder() const { return path_; }

  /// True on the root, if the file system has no locks.
  bool lacks_lock() const { return held_ && !held_->is_locked(); }

  /// True on the root, if the file exists and is the program's.
  bool has_written(const std::string& name) const {
    return held_ && held_->is_ours(name) && std::filesystem::exists(path_ / name);
  }

  std::filesystem::path announce(const std::string& name);
  void announce(const io::FileSeries& series);

  /// Returns the table's number. `columns` are those after "step".
  int announce_table(const std::string& name, std::vector<std::string> columns);

  /// Collective. Returns where the earlier run went, on the root, if it was moved.
  std::optional<std::filesystem::path> begin_afresh(bool overwrite);

  /// Collective. Takes the folder back to a step, and sets the damaged checkpoints aside.
  /// `extents` are what table_extents gave at that step, or empty.
  void resume_at(std::int64_t step, const std::vector<std::int64_t>& damaged,
                 const std::string& extents);

  /// Collective. The path of a series' next file.
  std::filesystem::path claim(const io::FileSeries& series, std::int64_t step);

  /// Only the root's rows count.
  void add_row(int table, std::int64_t step, const std::vector<double>& values);

  using RowFollower = std::function<void(std::int64_t, std::span<const double>)>;

  /// On the root, hands each further row of a table to the follower too.
  void follow_table(const std::string& name, RowFollower follower);

  /// Collective.
  void flush_tables(bool durable);

  /// Collective. A line for each table, of what has been flushed: its rows, last value and name.
  std::string table_extents() const;

  /// Collective. Runs `work` on the root, and shares any failure.
  void on_root(const std::function<void()>& work) const;

 private:
  std::vector<std::string> announced_names() const;
  void open_announced(const std::string& extents);
  void report_losses();

  std::filesystem::path path_;
  comm::World world_;
  std::function<void(const std::string&)> warn_;
  std::optional<io::OutputFolder> held_;
  std::vector<std::string> names_;
  std::vector<io::FileSeries> series_;
  std::vector<std::pair<std::string, std::vector<std::string>>> headers_;
  std::deque<io::Table> tables_;
  std::map<std::string, RowFollower> followers_;
};

}  // namespace lbm::solver
