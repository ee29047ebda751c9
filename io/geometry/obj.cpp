#include "io/geometry/obj.hpp"

#include <fmt/format.h>
#include <tiny_obj_loader.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <sstream>

#include "comm/failure.hpp"
#include "io/case/text/words.hpp"
#include "io/geometry/lines.hpp"

namespace lbm::io {
namespace {

void check_obj_vertex(const std::vector<std::string_view>& words, const Lines& lines) {
  if (words.size() < 4) lines.fail("a vertex needs three coordinates. Export the mesh again");
  for (int i = 1; i < 4; ++i) {
    const auto value = number_in<double>(words[i]);
    if (value && std::abs(*value) <= std::numeric_limits<float>::max()) continue;
    lines.fail(fmt::format(
        "expected a finite number with a decimal point but found {}. Correct it, or export the "
        "mesh again",
        quoted_bytes(words[i])));
  }
}

/// A corner also names its texture point and its normal.
std::string_view vertex_part(std::string_view corner) { return corner.substr(0, corner.find('/')); }

void check_obj_face(const std::vector<std::string_view>& words, const Lines& lines) {
  if (words.size() < 4) lines.fail("a face needs three corners. Export the mesh again");
  for (std::size_t i = 1; i < words.size(); ++i) {
    if (number_in<int>(vertex_part(words[i])).value_or(0) != 0) continue;
    lines.fail(fmt::format(
        "expected a vertex's number, counted from 1, but found {}. Correct it, or export the mesh "
        "again",
        quoted_bytes(words[i])));
  }
}

/// A `g` line may list several groups, but some writers put one name with spaces there.
bool names_wanted_part(std::string_view names, bool may_list, PartFilter& filter) {
  names = text::trimmed(names);
  return filter.admits(names) ||
         (may_list && std::ranges::count(words_in(names), filter.wanted) > 0);
}

/// The vertices and faces, each on one line of the same number. The library knows no continued
/// lines, and takes what is no number for 0.
std::string checked_obj_statements(std::string_view bytes, const std::string& name,
                                   PartFilter* filter) {
  std::array<bool, 2> is_wanted{filter == nullptr, false};  // The object, and the group.
  std::string checked;
  std::string statement;
  for (Lines lines(bytes, name); const auto line = lines.next(); checked += '\n') {
    statement += text::trimmed(line->substr(0, line->find('#')));
    if (statement.ends_with('\\')) {
      statement.back() = ' ';
      continue;
    }
    if (statement.empty()) continue;
    const std::vector<std::string_view> words = words_in(statement);
    const std::string keyword = words.empty() ? "" : text::lower_case(words[0]);
    if (keyword == "v") {
      check_obj_vertex(words, lines);
      checked += 'v';
      for (int i = 1; i < 4; ++i) checked.append(" ").append(words[i]);
    } else if (filter != nullptr && (keyword == "o" || keyword == "g")) {
      is_wanted[1] = false;
      is_wanted[keyword == "g" ? 1 : 0] =
          names_wanted_part(text::trimmed(statement).substr(1), keyword == "g", *filter);
    } else if (keyword == "f" && (is_wanted[0] || is_wanted[1])) {
      check_obj_face(words, lines);
      checked += 'f';
      for (std::size_t i = 1; i < words.size(); ++i)
        checked.append(" ").append(vertex_part(words[i]));
    } else if (keyword == "surf") {
      lines.fail("a free-form (NURBS) surface cannot be read. Export the part as polygons");
    } else if (!words.empty() && !text::is_identifier(keyword)) {
      lines.fail(
          fmt::format("expected a keyword such as v or f but found {}. Export the mesh as "
                      "OBJ again, in UTF-8",
                      quoted_bytes(words[0])));
    }
    statement.clear();
  }
  if (!statement.empty()) {
    throw InputError(name +
                     ": the last line is continued, so the file is truncated. Copy it again");
  }
  return checked;
}

struct ObjReading {
  const std::string& name;
  std::istringstream statements;
  Polygons polygons;
  std::int64_t highest = 0;  ///< A face may come before its vertices.
  std::streamoff highest_at = 0;

  [[noreturn]] void refuse_corner(std::int64_t corner, std::streamoff at) const {
    const std::string_view before = statements.view().substr(0, at);
    throw InputError(fmt::format(
        "{}:{}: a face names vertex {}, but there are only {}. Copy or export the file again", name,
        std::ranges::count(before, '\n'), corner, polygons.vertices.size()));
  }

  void add_face(const tinyobj::index_t* corners, int count) {
    for (int i = 0; i < count; ++i) {
      const std::int64_t given = corners[i].vertex_index;
      const std::int64_t vertex = given > 0 ? given - 1 : std::ssize(polygons.vertices) + given;
      if (vertex < 0) refuse_corner(given, statements.tellg());
      if (vertex >= highest) {
        highest = vertex + 1;
        highest_at = statements.tellg();
      }
      polygons.corners.push_back(vertex);
    }
    polygons.corner_counts.push_back(count);
  }
};

}  // namespace

Polygons parse_obj(std::string_view bytes, const std::string& name, PartFilter* filter) {
  ObjReading reading{name, std::istringstream(checked_obj_statements(bytes, name, filter))};
  tinyobj::callback_t callbacks;
  callbacks.vertex_cb = [](void* data, float x, float y, float z, float) {
    auto& own = *static_cast<ObjReading*>(data);
    own.polygons.vertices.push_back({x, y, z});
    if (std::isfinite(x) && std::isfinite(y) && std::isfinite(z)) return;
    throw InputError(fmt::format("{}: vertex {} is not finite. Export the mesh again", own.name,
                                 own.polygons.vertices.size()));
  };
  callbacks.index_cb = [](void* data, tinyobj::index_t* corners, int count) {
    static_cast<ObjReading*>(data)->add_face(corners, count);
  };
  tinyobj::LoadObjWithCallback(reading.statements, callbacks, &reading);
  if (reading.highest > std::ssize(reading.polygons.vertices)) {
    reading.refuse_corner(reading.highest, reading.highest_at);
  }
  return std::move(reading.polygons);
}

}  // namespace lbm::io
