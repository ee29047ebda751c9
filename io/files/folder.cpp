#include "io/files/folder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <charconv>
#include <sstream>

#include "comm/failure.hpp"
#include "io/files/table.hpp"
#include "io/files/text.hpp"

namespace lbm::io {
namespace {

namespace fs = std::filesystem;

/// Both the lock and the list of our files.
constexpr const char* folder_list_name = ".lbm-solve";

bool is_present(const fs::path& path) {
  std::error_code ignored;
  return fs::exists(fs::symlink_status(path, ignored));
}

void remove_our_file(const fs::path& file) {
  if (::unlink(file.c_str()) != 0 && errno != ENOENT) fail_to_write(file, errno);
}

/// The number that follows the last `separator` and ends the text.
std::optional<std::int64_t> trailing_number(const std::string& text, char separator) {
  const char* end = text.data() + text.size();
  std::int64_t number = 0;
  const auto parsed = std::from_chars(text.data() + (text.rfind(separator) + 1), end, number);
  return parsed.ec == std::errc() && parsed.ptr == end ? std::optional(number) : std::nullopt;
}

std::vector<fs::path> names_in_folder(const fs::path& folder) {
  std::vector<fs::path> names;
  std::error_code error;
  for (const auto& entry : fs::directory_iterator(folder, error)) {
    names.push_back(entry.path().filename());
  }
  return names;
}

bool stays_inside(const fs::path& name) {
  return !name.empty() && name.is_relative() && std::ranges::count(name, fs::path("..")) == 0;
}

/// The file that this name is an unfinished form of, if it is one. While Open MPI writes a file, it
/// keeps NAME.data.RANK and NAME.metadata.RANK beside it.
std::optional<std::string> finished_name(std::string name) {
  if (trailing_number(name, '.')) name.erase(std::min(name.size(), name.rfind('.')));
  for (const std::string_view ending :
       {".partial", ".partial.old", ".partial.data", ".partial.metadata"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return std::nullopt;
}

}  // namespace

std::string folder_token_name(std::uint32_t number) {
  return fmt::format("{}.partial.{}", folder_list_name, number);
}

std::string FileSeries::name_at(std::int64_t step) const {
  return fmt::format("{}/{}_{}{}", folder, stem, padded_step(step), extension);
}

std::vector<std::int64_t> FileSeries::steps_in(const fs::path& output) const {
  std::vector<std::int64_t> steps;
  for (const fs::path& name : names_in_folder(output / folder)) {
    const std::optional<std::int64_t> step = trailing_number(name.stem(), '_');
    if (step && folder / name == name_at(*step)) steps.push_back(*step);
  }
  std::ranges::sort(steps);
  return steps;
}

OutputFolder::OutputFolder(fs::path path) : path_(std::move(path)) {
  make_folder(path_);
  list_.emplace(path_ / folder_list_name, O_RDWR | O_CREAT | O_APPEND);
  // The ranks of a job that has just been killed may take a moment to end.
  for (int tries = 30; locked_ && ::flock(list_->number(), LOCK_EX | LOCK_NB) != 0; --tries) {
    locked_ = errno == EWOULDBLOCK || errno == EINTR;
    if (tries == 0) {
      throw Failure(
          fmt::format("another run is writing to {}. Wait for it to end, or choose another folder "
                      "with --output.",
                      path_.string()));
    }
    ::usleep(100'000);
  }
  std::istringstream lines(file_content(path_ / folder_list_name).value_or(""));
  for (std::string name; std::getline(lines, name);) {
    if (stays_inside(name)) names_.insert(name);
  }
  // --restart takes any checkpoint here for this run's, so a fresh run must not leave one behind.
  for (const std::int64_t step : checkpoint_series.steps_in(path_)) {
    names_.insert(checkpoint_series.name_at(step));
  }
}

void OutputFolder::refuse_foreign(const std::string& name) const {
  if (names_.contains(name) || !is_present(path_ / name)) return;
  throw InputError(fmt::format(
      "the run would replace {}, which lbm-solve did not write. Move that file, or choose another "
      "folder with --output.",
      (path_ / name).string()));
}

void OutputFolder::claim(const std::string& name) {
  refuse_foreign(name);
  adopt(name);
}

void OutputFolder::adopt(const std::string& name) {
  if (!names_.insert(name).second) return;
  // The line feed comes first, to end a line that a full disk cut short.
  list_->write("\n" + name);
  list_->sync();
}

std::vector<std::string> OutputFolder::earlier_files() const {
  std::vector<std::string> names;
  std::ranges::copy_if(names_, std::back_inserter(names),
                       [&](const std::string& name) { return is_present(path_ / name); });
  // Checkpoints go first, oldest first: if we are killed half-way, no restart finds half a run.
  std::stable_partition(names.begin(), names.end(), [](const std::string& name) {
    return name.starts_with(checkpoint_series.folder);
  });
  return names;
}

std::optional<fs::path> OutputFolder::set_aside() {
  remove_partial_files();
  const std::vector<std::string> names = earlier_files();
  std::int64_t newest = 0;
  for (const fs::path& name : names_in_folder(path_)) {
    if (!name.string().starts_with("previous-")) continue;
    newest = std::max(newest, trailing_number(name, '-').value_or(0));
  }
  const fs::path target = path_ / fmt::format("previous-{}", newest + 1);
  std::string list;
  for (const std::string& name : names) {
    make_folder((target / name).parent_path());
    std::error_code error;
    fs::rename(path_ / name, target / name, error);
    if (error) fail_to_write(target / name, error.value());
    list += "\n" + name;
  }
  if (!names.empty()) replace_file(target / folder_list_name, list);
  forget_all(names);
  return names.empty() ? std::nullopt : std::optional(target);
}

void OutputFolder::delete_earlier_run() {
  remove_partial_files();
  const std::vector<std::string> names = earlier_files();
  for (const std::string& name : names) remove_our_file(path_ / name);
  forget_all(names);
}

void OutputFolder::rewind(std::int64_t step) {
  remove_partial_files();
  for (const std::string& name : earlier_files()) {
    const fs::path file = path_ / name;
    if (file.extension() == ".csv") {
      trim_table(file, step);
    } else if (fs::path(name).has_parent_path() && file.extension() != ".xmf" &&
               trailing_number(file.stem(), '_').value_or(step) > step) {
      remove_our_file(file);
    }
  }
}

void OutputFolder::remove_partial_files() const {
  std::set<fs::path> folders{""};
  for (const fs::path name : names_) folders.insert(name.parent_path());
  for (const fs::path& folder : folders) {
    for (const fs::path& name : names_in_folder(path_ / folder)) {
      const std::optional<std::string> whole = finished_name(folder / name);
      if (whole && (is_ours(*whole) || whole == folder_list_name))
        ::unlink((path_ / folder / name).c_str());
    }
  }
}

void OutputFolder::forget_all(const std::vector<std::string>& gone) {
  for (const fs::path name : gone) {
    // This fails, as it should, on a folder that holds anything else.
    if (name.has_parent_path()) ::rmdir((path_ / name.parent_path()).c_str());
  }
  names_.clear();
  if (::ftruncate(list_->number(), 0) != 0) fail_to_write(path_ / folder_list_name, errno);
}

}  // namespace lbm::io
