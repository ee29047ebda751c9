#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "io/files/files.hpp"

namespace lbm::io {

/// Files such as fields/fields_000001000.h5, one for each of some steps.
struct FileSeries {
  std::string folder;
  std::string stem;
  std::string extension;

  /// Within the output folder.
  std::string name_at(std::int64_t step) const;

  /// Those that exist in an output folder, in rising order.
  std::vector<std::int64_t> steps_in(const std::filesystem::path& output) const;
};

inline const FileSeries checkpoint_series{"checkpoints", "checkpoint", ".h5"};

/// For a passing file in the output folder. One that a kill leaves is removed by the next run.
std::string folder_token_name(std::uint32_t number);

/// One rank's hold on a run's folder. It lists every file that the program writes there, so that
/// no other is ever moved, replaced or deleted. Names are relative to the folder.
class OutputFolder {
 public:
  /// Makes the folder and locks it until destruction. Throws if another run holds it.
  explicit OutputFolder(std::filesystem::path path);

  /// False on a file system without locks.
  bool is_locked() const { return locked_; }

  bool is_ours(const std::string& name) const { return names_.contains(name); }

  /// Throws InputError if a file of this name exists and the program did not write it.
  void refuse_foreign(const std::string& name) const;

  /// Lists a name as ours. Call it before the file is written.
  void claim(const std::string& name);

  /// The same for a file that may exist, as in a copy of a run that left the list behind.
  void adopt(const std::string& name);

  /// Moves an earlier run's files into a new previous-N. Returns that folder, if there were any.
  std::optional<std::filesystem::path> set_aside();

  void delete_earlier_run();

  /// Drops the rows and the files of every step after this one, and all unfinished files.
  void rewind(std::int64_t step);

 private:
  std::vector<std::string> earlier_files() const;
  void remove_partial_files() const;
  void forget_all(const std::vector<std::string>& gone);

  std::filesystem::path path_;
  std::optional<Descriptor> list_;
  bool locked_ = true;
  std::set<std::string> names_;
};

}  // namespace lbm::io
