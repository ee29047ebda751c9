#include "io/geometry/stl.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <limits>

#include "comm/failure.hpp"
#include "io/case/text/words.hpp"

namespace lbm::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::size_t stl_header_bytes = 84;
constexpr std::size_t stl_record_bytes = 50;

bool is_stl_space(char c) { return c == ' ' || (c >= '\t' && c <= '\r'); }

/// Reads an ASCII file word by word.
class StlText {
 public:
  StlText(std::string_view text, const std::string& name) : text_(text), name_(name) {
    if (text_.starts_with("\xEF\xBB\xBF")) next_ = 3;
    advance();
  }

  /// Some writers pad the file with zeros or end it with DOS's end-of-file mark.
  bool at_end() const { return word_.empty() || word_[0] == '\0' || word_[0] == '\x1A'; }

  bool at(std::string_view keyword) const {
    return std::ranges::equal(word_, keyword, [](char a, char b) { return (a | 0x20) == b; });
  }

  void advance() {
    while (next_ < text_.size() && is_stl_space(text_[next_])) ++next_;
    const std::size_t start = next_;
    while (next_ < text_.size() && !is_stl_space(text_[next_])) ++next_;
    word_ = text_.substr(start, next_ - start);
  }

  void expect(std::string_view keyword) {
    if (!at(keyword)) complain(fmt::format("'{}'", keyword));
    advance();
  }

  /// Returns what follows the present word on it.
  std::string_view skip_line() {
    const std::size_t start = next_;
    next_ = std::min(text_.find_first_of("\r\n", next_), text_.size());
    const std::string_view rest = text_.substr(start, next_ - start);
    advance();
    return text::trimmed(rest);
  }

  float coordinate() {
    const char* end = word_.data() + word_.size();
    double value = 0;
    const auto [stop, error] =
        std::from_chars(word_.data() + (word_.starts_with('+') ? 1 : 0), end, value);
    if (error != std::errc{} || stop != end ||
        !(std::abs(value) <= std::numeric_limits<float>::max())) {
      complain("a finite number with a decimal point");
    }
    advance();
    return static_cast<float>(value);
  }

  [[noreturn]] void complain(const std::string& expected) const {
    const auto line = 1 + std::count(text_.begin(), text_.begin() + next_, '\n');
    if (next_ == text_.size()) {
      throw InputError(
          fmt::format("{}:{}: the file ends where {} should follow, so it is truncated. Copy or "
                      "export it again",
                      name_, line, expected));
    }
    std::string found(word_.substr(0, 24));
    std::ranges::replace_if(
        found, [](char c) { return c < ' ' || c > '~'; }, '?');
    throw InputError(
        fmt::format("{}:{}: expected {} but found '{}'. Correct it, or export the mesh again",
                    name_, line, expected, found));
  }

 private:
  std::string_view text_;
  const std::string& name_;
  std::string_view word_;
  std::size_t next_ = 0;
};

StlTriangle parse_facet(StlText& text) {
  text.expect("facet");
  // The normal goes unread: writers leave it out or put nan in it.
  for (int word = 0; word < 4 && !text.at("outer"); ++word) text.advance();
  text.expect("outer");
  text.expect("loop");
  StlTriangle triangle;
  for (StlVertex& vertex : triangle) {
    text.expect("vertex");
    for (float& value : vertex) value = text.coordinate();
  }
  text.expect("endloop");
  text.expect("endfacet");
  return triangle;
}

std::vector<StlTriangle> parse_ascii_stl(StlText text, PartFilter* filter) {
  std::vector<StlTriangle> triangles;
  while (!text.at_end()) {
    if (!text.at("solid")) text.complain("'solid' or the end of the file");
    const std::string_view solid = text.skip_line();
    const std::size_t before = triangles.size();
    while (text.at("facet")) triangles.push_back(parse_facet(text));
    if (filter != nullptr && !filter->admits(solid)) triangles.resize(before);
    if (!text.at("endsolid")) text.complain("'facet' or 'endsolid'");
    text.skip_line();
  }
  return triangles;
}

std::uint32_t stl_count(std::string_view bytes) {
  std::uint32_t count = 0;
  std::memcpy(&count, bytes.data() + stl_header_bytes - sizeof count, sizeof count);
  return count;
}

std::size_t stl_room(std::string_view bytes) {
  return (bytes.size() - stl_header_bytes) / stl_record_bytes;
}

std::vector<StlTriangle> parse_binary_stl(std::string_view bytes, const std::string& name) {
  if (bytes.size() < stl_header_bytes) {
    throw InputError(fmt::format(
        "{}: {} bytes are too few for a binary STL file, and an ASCII one starts with 'solid'. "
        "Export the mesh as STL again",
        name, bytes.size()));
  }
  const std::uint32_t count = stl_count(bytes);
  const std::size_t room = stl_room(bytes);
  if (count != room) {
    throw InputError(fmt::format(
        "{}: the header counts {} triangles but the file's {} bytes hold {}, so it is {} or is no "
        "STL file. Copy or export it again",
        name, count, bytes.size(), room, count > room ? "truncated" : "damaged"));
  }
  std::vector<StlTriangle> triangles(count);
  for (std::size_t i = 0; i < count; ++i) {
    const char* record = bytes.data() + stl_header_bytes + i * stl_record_bytes;
    std::memcpy(&triangles[i], record + sizeof(StlVertex), sizeof(StlTriangle));
    for (const StlVertex& vertex : triangles[i]) {
      if (std::ranges::all_of(vertex, [](float value) { return std::isfinite(value); })) continue;
      throw InputError(
          fmt::format("{}: triangle {} has a coordinate that is not finite. Repair the mesh and "
                      "export it again",
                      name, i + 1));
    }
  }
  return triangles;
}

}  // namespace

bool is_stl(std::string_view bytes) {
  return StlText(bytes, "").at("solid") || (bytes.size() >= stl_header_bytes + stl_record_bytes &&
                                            stl_count(bytes) == stl_room(bytes));
}

std::vector<StlTriangle> parse_stl(std::string_view bytes, const std::string& name,
                                   PartFilter* filter) {
  // Binary headers may start with "solid" too. The top byte of their count is no printable
  // character below 150 million triangles.
  const StlText text(bytes, name);
  const bool has_count = bytes.size() >= stl_header_bytes &&
                         static_cast<unsigned char>(bytes[stl_header_bytes - 1]) < '\t';
  auto triangles = text.at("solid") && !has_count ? parse_ascii_stl(text, filter)
                                                  : parse_binary_stl(bytes, name);
  if (triangles.empty() && filter == nullptr) {
    throw InputError(name + ": the file holds no triangles. Select the part and export it again");
  }
  return triangles;
}

}  // namespace lbm::io
