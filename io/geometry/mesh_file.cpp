#include "io/geometry/mesh_file.hpp"

#include <limits>
#include <sstream>

#include "io/case/text/words.hpp"
#include "io/geometry/formats.hpp"
#include "io/geometry/inflater.hpp"
#include "io/geometry/input_file.hpp"
#include "io/geometry/lines.hpp"
#include "io/geometry/obj.hpp"
#include "io/geometry/ply.hpp"

namespace lbm::io {
namespace {

std::string gunzipped(std::string packed, const std::filesystem::path& file) {
  std::istringstream stream(std::move(packed));
  Inflater inflater(stream, file);
  std::string bytes;
  std::string piece(1 << 16, '\0');
  while (const std::size_t count = inflater.read(piece)) bytes.append(piece, 0, count);
  return bytes;
}

}  // namespace

std::vector<StlTriangle> parse_mesh(std::string bytes, const std::filesystem::path& file,
                                    PartFilter* filter) {
  const std::string name = file.string();
  // STL is asked first, since a binary one may start with anything.
  if (!is_stl(bytes) && is_gzip(bytes)) bytes = gunzipped(std::move(bytes), file);
  if (is_stl(bytes)) return parse_stl(bytes, name, filter);

  const bool ends_in_gz = text::lower_case(file.extension().string()) == ".gz";
  const FileFormat* format = format_of(bytes, ends_in_gz ? file.stem() : file);
  if (format == nullptr) {
    refuse_file(file,
                "this is no whole STL or PLY file, and its name does not end in .obj. Export the "
                "mesh as one of those");
  }
  switch (format->id) {
    case FileFormat::Id::stl:
      if (bytes.find("\nv ") != std::string::npos && bytes.find("\nf ") != std::string::npos)
        refuse_file(file, "this is no STL file, and looks like OBJ. Make its name end in .obj");
      return parse_stl(bytes, name, filter);
    case FileFormat::Id::obj: {
      const Polygons faces = parse_obj(bytes, name, filter);
      if (filter != nullptr && faces.corners.empty()) return {};
      return triangles_of(faces, name);
    }
    case FileFormat::Id::ply:
      return triangles_of(parse_ply(bytes, name), name);
    default:
      refuse_file(file, format->complaint());
  }
}

std::vector<StlTriangle> read_mesh(const std::filesystem::path& file) {
  return parse_mesh(start_of_file(file, std::numeric_limits<std::int64_t>::max()), file);
}

std::vector<StlTriangle> read_mesh_part(const std::filesystem::path& file,
                                        const std::string& part) {
  PartFilter filter{part};
  std::vector<StlTriangle> triangles =
      parse_mesh(start_of_file(file, std::numeric_limits<std::int64_t>::max()), file, &filter);
  if (filter.seen.empty()) {
    refuse_file(file,
                "it has no named parts, which only ASCII STL and OBJ can hold. Export it as one of "
                "those, or use near");
  }
  if (!triangles.empty()) return triangles;
  if (filter.seen.contains(part))
    refuse_file(file, "that part has no faces. Export it again, or use near");
  text::Words names;
  for (const std::string& name : filter.seen) names.push_back(quoted_bytes(name));
  names.resize(std::min<std::size_t>(names.size(), 30));
  refuse_file(file, "it has no part of that name. Use " + text::alternatives(names));
}

}  // namespace lbm::io
