// The header is a Python dictionary: {'descr': '<u2', 'fortran_order': False, 'shape': (6, 5, 4)}.
#include <fmt/format.h>

#include <algorithm>

#include "io/case/text/words.hpp"
#include "io/geometry/input_file.hpp"
#include "io/geometry/lines.hpp"
#include "io/geometry/voxels/array_headers.hpp"

namespace lbm::io {
namespace {

[[noreturn]] void refuse_npy_header(const std::filesystem::path& file) {
  refuse_file(file, "the header is truncated or is not NumPy's. Save it again with numpy.save");
}

/// All that follows a key and its colon.
std::string_view npy_value(std::string_view dictionary, std::string_view key,
                           const std::filesystem::path& file) {
  const std::size_t colon = dictionary.find(':', dictionary.find(key));
  if (colon == std::string_view::npos) refuse_npy_header(file);
  return text::trimmed(dictionary.substr(colon + 1));
}

StoredNumber npy_type(std::string_view value, const std::filesystem::path& file) {
  const std::vector<std::string_view> words = words_in(value, "'\"");
  const std::string_view code = words.empty() || value.starts_with('[') ? "records" : words[0];
  if (code.size() == 3 && std::string_view("<>|=").find(code[0]) != std::string_view::npos) {
    const StoredNumber type{code[1] == 'b' ? 'u' : code[1], code[2] - '0', code[0] == '>'};
    if ((type.kind == 'u' || type.kind == 'i' || type.kind == 'f') && type.is_readable()) {
      return type;
    }
  }
  refuse_file(file, fmt::format("its type {} cannot be read. Save array.astype('uint8'), or "
                                "another type of integers, float32 or float64",
                                quoted_bytes(code)));
}

comm::Index3 npy_cells(std::string_view value, const std::filesystem::path& file) {
  const std::size_t end = value.find(')');
  if (!value.starts_with('(') || end == std::string_view::npos) refuse_npy_header(file);
  std::vector<std::int64_t> shape;
  for (const std::string_view word : words_in(value.substr(0, end), "(, L")) {
    const auto count = number_in<std::int64_t>(word);
    if (!count) refuse_npy_header(file);
    shape.push_back(*count);
  }
  // Machine-learning tools add axes for the batch and the channel.
  while (shape.size() > 3 && shape.front() == 1) shape.erase(shape.begin());
  while (shape.size() > 3 && shape.back() == 1) shape.pop_back();
  if (shape.size() < 2 || shape.size() > 3 || std::ranges::min(shape) < 1) {
    refuse_file(file, fmt::format("the array has the shape {}. Save it as (nz, ny, nx) or (ny, nx)",
                                  quoted_bytes(value.substr(0, end + 1))));
  }
  comm::Index3 cells{1, 1, 1};
  std::ranges::reverse_copy(shape, cells.begin());
  return cells;
}

}  // namespace

StoredArray parse_npy_header(std::string_view start, const std::filesystem::path& file) {
  if (start.size() < 12 || !start.starts_with("\x93NUMPY")) refuse_npy_header(file);
  const bool is_version_1 = start[6] == 1;
  const std::size_t first = is_version_1 ? 10 : 12;
  const std::size_t length = is_version_1 ? StoredNumber{}.load<std::uint16_t>(&start[8])
                                          : StoredNumber{}.load<std::uint32_t>(&start[8]);
  if (first + length > start.size()) refuse_npy_header(file);
  const std::string_view dictionary = start.substr(first, length);
  return {.header = {npy_cells(npy_value(dictionary, "shape", file), file)},
          .type = npy_type(npy_value(dictionary, "descr", file), file),
          .offset = static_cast<std::int64_t>(first + length),
          .is_x_slowest = npy_value(dictionary, "fortran_order", file).starts_with("True")};
}

}  // namespace lbm::io
