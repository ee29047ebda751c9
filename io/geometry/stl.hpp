#pragma once

#include <array>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace lbm::io {

using StlVertex = std::array<float, 3>;
using StlTriangle = std::array<StlVertex, 3>;

/// The triangles of an ASCII or binary STL file, of every solid in it: at least one, all finite.
/// Throws an InputError that starts with `name`.
std::vector<StlTriangle> parse_stl(std::string_view bytes, const std::string& name);

std::vector<StlTriangle> read_stl(const std::filesystem::path& file);

}  // namespace lbm::io
