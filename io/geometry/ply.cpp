// Parsed here because Assimp 5.2, the one well-kept library that the distributions have for it,
// accepts truncated files and misreads binary data whose first byte is a line feed.
#include "io/geometry/ply.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>

#include "io/files/stored_number.hpp"
#include "io/geometry/input_file.hpp"
#include "io/geometry/lines.hpp"

namespace lbm::io {
namespace {

struct PlyProperty {
  std::string_view name;
  StoredNumber type;
  std::optional<StoredNumber> count_type;  ///< Of a list.
};

struct PlyElement {
  std::string_view name;
  std::uint32_t count = 0;
  std::vector<PlyProperty> properties;
};

struct PlyHeader {
  bool is_text = false;
  std::vector<PlyElement> elements;
};

StoredNumber ply_type(std::string_view name, bool is_big_endian, const Lines& lines) {
  static const std::map<std::string_view, StoredNumber> types{
      {"char", {'i', 1}},   {"int8", {'i', 1}},   {"uchar", {'u', 1}},  {"uint8", {'u', 1}},
      {"short", {'i', 2}},  {"int16", {'i', 2}},  {"ushort", {'u', 2}}, {"uint16", {'u', 2}},
      {"int", {'i', 4}},    {"int32", {'i', 4}},  {"uint", {'u', 4}},   {"uint32", {'u', 4}},
      {"int64", {'i', 8}},  {"uint64", {'u', 8}}, {"float", {'f', 4}},  {"float32", {'f', 4}},
      {"double", {'f', 8}}, {"float64", {'f', 8}}};
  const auto found = types.find(name);
  if (found == types.end()) {
    lines.fail(quoted_bytes(name) + " is no type of PLY. Export the mesh again");
  }
  return {found->second.kind, found->second.bytes, is_big_endian};
}

PlyHeader parse_ply_header(Lines& lines) {
  PlyHeader header;
  std::string_view format;
  while (const auto line = lines.next()) {
    const std::vector<std::string_view> words = words_in(*line);
    if (words.empty() || words[0] == "ply" || words[0] == "comment" || words[0] == "obj_info") {
      continue;
    }
    const auto type = [&](int word) {
      return ply_type(words[word], format == "binary_big_endian", lines);
    };
    const bool is_property = words[0] == "property" && !header.elements.empty();
    if (format.empty()) {
      if (words[0] == "format" && words.size() > 1) format = words[1];
      header.is_text = format == "ascii";
      if (header.is_text || format == "binary_little_endian" || format == "binary_big_endian") {
        continue;
      }
      lines.fail("expected PLY's format line but found " + quoted_bytes(*line) +
                 ". Export the mesh again");
    } else if (words[0] == "element" && words.size() == 3 && number_in<std::uint32_t>(words[2])) {
      header.elements.push_back({words[1], *number_in<std::uint32_t>(words[2])});
    } else if (is_property && words.size() == 3) {
      header.elements.back().properties.push_back({words[2], type(1)});
    } else if (is_property && words.size() == 5 && words[1] == "list") {
      header.elements.back().properties.push_back({words[4], type(3), type(2)});
    } else if (words[0] == "end_header") {
      return header;
    } else {
      lines.fail("expected an element with its count, a property or end_header but found " +
                 quoted_bytes(*line) + ". Export the mesh again");
    }
  }
  lines.fail("the file ends before end_header, so it is truncated. Copy or export it again");
}

void check_ply_counts(const PlyHeader& header, std::size_t bytes, const std::string& name) {
  double least = 0;
  for (const PlyElement& element : header.elements) {
    for (const PlyProperty& property : element.properties) {
      const int each = header.is_text ? 1 : property.count_type.value_or(property.type).bytes;
      least += 1.0 * each * element.count;
    }
    if (least <= static_cast<double>(bytes)) continue;
    refuse_file(name, fmt::format("the header counts {} of {}, which the {} bytes after it cannot "
                                  "hold, so the file is truncated. Copy or export it again",
                                  element.count, quoted_bytes(element.name), bytes));
  }
}

/// The numbers after the header.
class PlyValues {
 public:
  PlyValues(std::string_view bytes, Lines lines, bool is_text, const std::string& name)
      : rest_(bytes.substr(lines.offset())),
        lines_(std::move(lines)),
        is_text_(is_text),
        name_(name) {}

  double next(const StoredNumber& type) {
    if (is_text_ ? !has_word() : std::ssize(rest_) < type.bytes) {
      fail("the file ends before all that its header counts, so it is truncated");
    }
    if (is_text_) {
      const std::string_view word = words_[used_++];
      const auto value = number_in<double>(word);
      if (!value) fail("expected a number with a decimal point but found " + quoted_bytes(word));
      return *value;
    }
    const char* stored = rest_.data();
    rest_.remove_prefix(type.bytes);
    return type.with_type([&](auto zero) -> double { return type.load<decltype(zero)>(stored); });
  }

  /// A whole number from 0 up to, but not including, `end`.
  std::uint32_t next_below(double end, const StoredNumber& type, std::string_view meaning) {
    const double value = next(type);
    if (!(value >= 0 && value < end) || value != std::floor(value)) {
      fail(fmt::format("{} is not {}, which runs from 0 to {}", value, meaning, end - 1));
    }
    return static_cast<std::uint32_t>(value);
  }

  void expect_end() {
    const bool is_padding = rest_.find_first_not_of({"\0\r\n ", 4}) == std::string_view::npos;
    if (is_text_ ? has_word() : !is_padding) fail("the file holds more than its header counts");
  }

  [[noreturn]] void fail(const std::string& cause) const {
    const std::string complaint = cause + ". Copy or export the mesh again";
    if (is_text_) lines_.fail(complaint);
    refuse_file(name_, complaint);
  }

 private:
  bool has_word() {
    while (used_ == words_.size()) {
      const auto line = lines_.next();
      if (!line) return false;
      words_ = words_in(*line);
      used_ = 0;
    }
    return true;
  }

  std::string_view rest_;
  Lines lines_;
  bool is_text_;
  const std::string& name_;
  std::vector<std::string_view> words_;
  std::size_t used_ = 0;
};

/// -1 unless the property is x, y or z.
int ply_axis(const PlyProperty& property) {
  const bool is_axis = property.name == "x" || property.name == "y" || property.name == "z";
  return is_axis && !property.count_type ? property.name[0] - 'x' : -1;
}

std::uint32_t ply_vertex_count(const PlyHeader& header, const std::string& name) {
  const auto vertices = std::ranges::find(header.elements, "vertex", &PlyElement::name);
  for (int axis = 0; axis < 3; ++axis) {
    if (vertices == header.elements.end() ||
        std::ranges::count(vertices->properties, axis, ply_axis) != 1) {
      refuse_file(name, "the header has no vertex element with x, y and z. Export the mesh again");
    }
  }
  return vertices->count;
}

void read_ply_item(const PlyElement& element, std::uint32_t vertex_count, PlyValues& values,
                   Polygons& polygons) {
  const bool is_vertex = element.name == "vertex";
  if (is_vertex) polygons.vertices.emplace_back();
  for (const PlyProperty& property : element.properties) {
    const std::uint32_t count =
        property.count_type ? values.next_below(0x1p32, *property.count_type, "a list's length")
                            : 1;
    if (is_vertex && ply_axis(property) >= 0) {
      const double value = values.next(property.type);
      if (!(std::abs(value) <= std::numeric_limits<float>::max())) {
        values.fail(fmt::format("vertex {} is not finite", polygons.vertices.size() - 1));
      }
      polygons.vertices.back()[ply_axis(property)] = static_cast<float>(value);
    } else if (element.name == "face" &&
               (property.name == "vertex_indices" || property.name == "vertex_index")) {
      if (count < 3) values.fail(fmt::format("a face has only {} corners", count));
      polygons.corner_counts.push_back(count);
      for (std::uint32_t i = 0; i < count; ++i) {
        polygons.corners.push_back(
            values.next_below(vertex_count, property.type, "a vertex's number"));
      }
    } else {
      for (std::uint32_t i = 0; i < count; ++i) values.next(property.type);
    }
  }
}

}  // namespace

Polygons parse_ply(std::string_view bytes, const std::string& name) {
  Lines lines(bytes, name);
  const PlyHeader header = parse_ply_header(lines);
  check_ply_counts(header, bytes.size() - lines.offset(), name);
  const std::uint32_t vertex_count = ply_vertex_count(header, name);
  PlyValues values(bytes, lines, header.is_text, name);
  Polygons polygons;
  for (const PlyElement& element : header.elements) {
    if (element.name == "tristrips" && element.count != 0) {
      refuse_file(name, "triangle strips cannot be read. Open it in MeshLab and export it again");
    }
    for (std::uint32_t i = 0; i < element.count && !element.properties.empty(); ++i) {
      read_ply_item(element, vertex_count, values, polygons);
    }
  }
  values.expect_end();
  return polygons;
}

}  // namespace lbm::io
