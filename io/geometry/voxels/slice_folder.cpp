#include "io/geometry/voxels/slice_folder.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "io/case/text/words.hpp"
#include "io/geometry/formats.hpp"
#include "io/geometry/input_file.hpp"
#include "io/geometry/lines.hpp"

namespace lbm::io {
namespace {

struct SliceName {
  std::filesystem::path file;
  std::string pattern;  ///< With a slash for each number.
  std::vector<std::int64_t> numbers;

  explicit SliceName(std::filesystem::path path) : file(std::move(path)) {
    const std::string stem = text::lower_case(file.stem().string());
    for (std::size_t at = 0; at < stem.size();) {
      const std::size_t end = std::min(stem.find_first_not_of("0123456789", at), stem.size());
      if (end == at) {
        pattern += stem[at++];
        continue;
      }
      pattern += '/';
      numbers.push_back(number_in<std::int64_t>(stem.substr(at, end - at)).value_or(0));
      at = end;
    }
  }

  std::string shown() const { return file.filename().string(); }
};

/// Without hidden ones, such as those that macOS puts beside each file.
std::vector<std::filesystem::path> visible_files(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code unknown;
    if (entry->path().filename().string().starts_with('.') || entry->is_directory(unknown))
      continue;
    files.push_back(entry->path());
  }
  if (error) refuse_file(folder, error.message() + ". Check the folder's permissions");
  std::ranges::sort(files);
  return files;
}

[[noreturn]] void refuse_without_slices(const std::filesystem::path& folder,
                                        const std::vector<std::filesystem::path>& files) {
  // The one in the middle is a slice, if there are any, and not a log or a preview.
  if (!files.empty()) {
    const std::filesystem::path& file = files[files.size() / 2];
    const FileFormat* format = format_of(start_of_file(file, 512), file);
    if (format != nullptr && format->id == FileFormat::Id::foreign) {
      refuse_file(file, format->complaint());
    }
  }
  refuse_file(folder,
              "this folder holds no .tif or .tiff files. Name the folder of the slices, or a file");
}

void check_one_series(const std::filesystem::path& folder, const std::vector<SliceName>& names) {
  const SliceName& usual = names[names.size() / 2];
  std::size_t counter = std::numeric_limits<std::size_t>::max();
  for (const SliceName& name : names) {
    bool is_alike = name.pattern == usual.pattern;
    for (std::size_t i = 0; is_alike && i < name.numbers.size(); ++i) {
      if (name.numbers[i] == usual.numbers[i]) continue;
      if (counter >= name.numbers.size()) counter = i;
      is_alike = i == counter;
    }
    if (is_alike) continue;
    refuse_file(folder, fmt::format("the names {} and {} differ in more than a slice's number, so "
                                    "the order is in doubt. Keep only one series in the folder",
                                    name.shown(), usual.shown()));
  }
}

void check_even_steps(const std::filesystem::path& folder, const std::vector<SliceName>& names) {
  std::vector<std::int64_t> steps(names.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) {
    const auto [low, high] = std::ranges::mismatch(names[i].numbers, names[i + 1].numbers);
    if (low == names[i].numbers.end()) {
      refuse_file(folder, fmt::format("{} and {} have the same number. Remove one of them",
                                      names[i].shown(), names[i + 1].shown()));
    }
    steps[i] = *high - *low;
  }
  if (steps.empty() || std::ranges::min(steps) == std::ranges::max(steps)) return;
  const std::size_t gap = std::ranges::max_element(steps) - steps.begin();
  refuse_file(folder, fmt::format("a slice is missing between {} and {}. Put it back, or number "
                                  "the slices in even steps",
                                  names[gap].shown(), names[gap + 1].shown()));
}

}  // namespace

std::vector<std::filesystem::path> slices_in_folder(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files = visible_files(folder);
  std::vector<SliceName> names;
  for (const std::filesystem::path& file : files) {
    const FileFormat* format = format_of({}, file);
    if (format != nullptr && format->id == FileFormat::Id::tiff) names.emplace_back(file);
  }
  if (names.empty()) refuse_without_slices(folder, files);
  check_one_series(folder, names);
  std::ranges::stable_sort(names, {}, &SliceName::numbers);
  check_even_steps(folder, names);
  files.clear();
  for (const SliceName& name : names) files.push_back(name.file);
  return files;
}

}  // namespace lbm::io
