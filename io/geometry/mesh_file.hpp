#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/geometry/stl.hpp"

namespace lbm::io {

/// The triangles of an STL, OBJ or PLY file, gzipped or not: at least one, all finite. Throws an
/// InputError that starts with the file's name.
std::vector<StlTriangle> read_mesh(const std::filesystem::path& file);

/// The same for bytes in memory.
std::vector<StlTriangle> parse_mesh(std::string bytes, const std::filesystem::path& file,
                                    PartFilter* filter = nullptr);

/// Those of one solid of an ASCII STL file, or of one object or group of an OBJ file.
std::vector<StlTriangle> read_mesh_part(const std::filesystem::path& file, const std::string& part);

}  // namespace lbm::io
