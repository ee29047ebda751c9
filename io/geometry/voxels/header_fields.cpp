#include "io/geometry/voxels/header_fields.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"
#include "io/geometry/input_file.hpp"

namespace lbm::io {
namespace {

std::string plain_key(std::string_view key) {
  std::string plain = text::lower_case(text::trimmed(key));
  std::erase(plain, ' ');
  return plain;
}

/// Empty unless the value is a name with %d or %0Nd, and the first number, the last and the step.
text::Words series_of_names(const HeaderField& field, std::int64_t most) {
  const std::vector<std::string_view> words = words_in(field.value);
  if (words.size() < 4 || words[0].find('%') == std::string_view::npos) return {};
  const std::string_view pattern = words[0];
  const std::size_t percent = pattern.find('%');
  const std::size_t letter = pattern.find_first_not_of("0123456789", percent + 1);
  const auto first = number_in<int>(words[1]);
  const auto last = number_in<int>(words[2]);
  const int step = number_in<int>(words[3]).value_or(0);
  if (letter > percent + 3 || letter >= pattern.size() || pattern[letter] != 'd' || !first ||
      !last || step == 0 || (std::int64_t{*last} - *first) / step < 0) {
    field.fail("is no series of files. Write it as: slice%03d.raw FIRST LAST STEP");
  }
  const std::int64_t count = (std::int64_t{*last} - *first) / step + 1;
  if (count > std::min<std::int64_t>(most, 100'000)) {
    field.fail(fmt::format("names {} files, which is too many. Give one for each slice", count));
  }
  const int width = number_in<int>(pattern.substr(percent + 1, letter - percent - 1)).value_or(1);
  text::Words names;
  for (std::int64_t i = 0; i < count; ++i) {
    names.push_back(fmt::format("{}{:0{}}{}", pattern.substr(0, percent), *first + i * step,
                                std::max(width, 1), pattern.substr(letter + 1)));
  }
  return names;
}

}  // namespace

void HeaderField::fail(const std::string& cause_and_remedy) const {
  throw InputError(fmt::format("{}: {} {}", place, quoted_bytes(value), cause_and_remedy));
}

std::size_t HeaderField::choice(const text::Words& choices, const std::string& remedy) const {
  const auto found = std::ranges::find(choices, text::lower_case(value));
  if (found == choices.end()) fail("cannot be read. " + remedy);
  return found - choices.begin();
}

std::int64_t HeaderField::integer(std::int64_t least) const {
  const auto number = number_in<std::int64_t>(value);
  if (!number || *number < least) {
    fail(fmt::format("is out of range. Give a whole number of {} or more", least));
  }
  return *number;
}

std::vector<double> HeaderField::numbers(std::size_t count) const {
  const std::vector<std::string_view> words =
      words_in(value, value.starts_with('(') ? " \t(,)" : " \t");
  std::vector<double> result;
  for (const std::string_view word : words) {
    if (const auto number = number_in<double>(word)) result.push_back(*number);
  }
  if (words.size() != count || result.size() != count) {
    fail(fmt::format("is not {} numbers. Part them by spaces, and use decimal points", count));
  }
  return result;
}

int HeaderField::axes() const {
  return 2 + static_cast<int>(
                 choice({"2", "3"}, "Save one volume or slice, without times, channels or layers"));
}

comm::Index3 HeaderField::cells(int axes) const {
  const std::vector<std::string_view> words = words_in(value);
  comm::Index3 cells{1, 1, 1};
  for (int axis = 0; axis < axes; ++axis) {
    cells[axis] = words.size() == axes ? number_in<std::int64_t>(words[axis]).value_or(0) : 0;
    if (cells[axis] < 1) {
      fail(fmt::format("is no size. Give {} whole numbers above 0, parted by spaces", axes));
    }
  }
  return cells;
}

std::optional<Vector3> HeaderField::voxel_size(int axes) const {
  const std::vector<double> sides = numbers(axes);
  Vector3 size{};
  for (int axis = 0; axis < 3; ++axis) {
    size[axis] = std::abs(sides[axis < axes ? axis : 0]);
    if (!std::isnormal(size[axis])) return std::nullopt;
  }
  return size;
}

bool HeaderField::starts_list() const { return value == "LIST" || value.starts_with("LIST "); }

const HeaderField& HeaderFields::add(std::string_view line, char separator, const Lines& lines) {
  const std::size_t at = line.find(separator);
  const std::string_view key = text::trimmed(line.substr(0, at));
  const bool is_plain = std::ranges::all_of(key, [](char c) { return c >= ' ' && c <= '~'; });
  if (at == std::string_view::npos || !is_plain) {
    lines.fail(fmt::format("expected a key, '{}' and a value but found {}. Correct the line",
                           separator, quoted_bytes(line)));
  }
  const HeaderField field{fmt::format("{}:{}: {}", file_.string(), lines.number(), key),
                          std::string(text::trimmed(line.substr(at + 1)))};
  const HeaderField& kept = fields_.try_emplace(plain_key(key), field).first->second;
  if (kept.value != field.value && plain_key(key) != "comment") {
    field.fail("contradicts an earlier line. Keep one of them");
  }
  return kept;
}

const HeaderField* HeaderFields::find(std::string_view key) const {
  const auto found = fields_.find(plain_key(key));
  return found == fields_.end() ? nullptr : &found->second;
}

const HeaderField& HeaderFields::need(std::string_view key) const {
  const HeaderField* field = find(key);
  if (field == nullptr) {
    refuse_file(file_, fmt::format("the header has no {}. Add it, or save the image again", key));
  }
  return *field;
}

std::vector<std::filesystem::path> HeaderFields::data_files(const HeaderField& field,
                                                            text::Words listed,
                                                            std::int64_t slices) const {
  if (!field.starts_list()) {
    listed = series_of_names(field, slices);
    if (listed.empty()) listed = {field.value};
  }
  if (listed.empty() || slices % std::ssize(listed) != 0) {
    field.fail(fmt::format("names {} files for {} slices. Give one for each slice", listed.size(),
                           slices));
  }
  std::vector<std::filesystem::path> files;
  for (std::string& name : listed) {
    std::ranges::replace(name, '\\', '/');
    files.push_back(file_.parent_path() / name);
    if (std::error_code error; is_regular_file(files.back(), error)) continue;
    throw InputError(fmt::format(
        "{}: there is no file {}. Put it beside the header, or correct the name if it was renamed",
        field.place, quoted_bytes(name)));
  }
  return files;
}

text::Words remaining_lines(Lines& lines) {
  text::Words rest;
  while (const auto line = lines.next()) {
    if (!text::trimmed(*line).empty()) rest.emplace_back(text::trimmed(*line));
  }
  return rest;
}

bool are_turned(const std::vector<double>& vectors, int axes) {
  const std::size_t length = vectors.size() / axes;
  for (std::size_t i = 0; i < vectors.size(); ++i) {
    const double along = vectors[i / length * (length + 1)];
    if (i % length != i / length && std::abs(vectors[i]) > 1e-3 * along) return true;
  }
  return false;
}

}  // namespace lbm::io
