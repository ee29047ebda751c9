#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/case/text/words.hpp"
#include "io/geometry/lines.hpp"
#include "io/geometry/voxels/voxel_image.hpp"

// What the headers of MetaImage and NRRD have in common. Every complaint is an InputError.
namespace lbm::io {

/// One line of a header.
struct HeaderField {
  std::string place;  ///< The file, the line and the key.
  std::string value;

  [[noreturn]] void fail(const std::string& cause_and_remedy) const;

  /// Its place among the choices, which are in lower case.
  std::size_t choice(const text::Words& choices, const std::string& remedy) const;

  std::int64_t integer(std::int64_t least) const;

  /// Spaces part them, and so do commas between brackets. They may be nan.
  std::vector<double> numbers(std::size_t count) const;

  /// The number of axes, which must be 2 or 3.
  int axes() const;
  comm::Index3 cells(int axes) const;

  /// None unless every side is known.
  std::optional<Vector3> voxel_size(int axes) const;

  /// Whether the value is LIST, so that the lines after it name the data files.
  bool starts_list() const;
};

class HeaderFields {
 public:
  explicit HeaderFields(std::filesystem::path file) : file_(std::move(file)) {}

  /// Takes the line that `lines` gave last.
  const HeaderField& add(std::string_view line, char separator, const Lines& lines);

  /// Case and spaces in keys do not count. Null if it is not given.
  const HeaderField* find(std::string_view key) const;
  const HeaderField& need(std::string_view key) const;

  /// The files that a field stands for: one, a series such as "slice%03d.raw 1 40 1", or `listed`.
  std::vector<std::filesystem::path> data_files(const HeaderField& field, text::Words listed,
                                                std::int64_t slices) const;

 private:
  std::filesystem::path file_;
  std::map<std::string, HeaderField> fields_;
};

/// The lines that are left, without the empty ones.
text::Words remaining_lines(Lines& lines);

/// Whether any of the axes' vectors, which follow each other, leaves its own axis.
bool are_turned(const std::vector<double>& vectors, int axes);

}  // namespace lbm::io
