#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "io/geometry/part_filter.hpp"

namespace lbm::io {

using StlVertex = std::array<float, 3>;
using StlTriangle = std::array<StlVertex, 3>;

/// Whether the bytes start as an ASCII file does, or are as many as a binary one's header says.
bool is_stl(std::string_view bytes);

/// The triangles of an ASCII or binary STL file, of every solid in it: at least one, all finite.
/// Throws an InputError that starts with `name`. A filter may leave none.
std::vector<StlTriangle> parse_stl(std::string_view bytes, const std::string& name,
                                   PartFilter* filter = nullptr);

}  // namespace lbm::io
