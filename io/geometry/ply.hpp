#pragma once

#include <string>
#include <string_view>

#include "io/geometry/polygons.hpp"

namespace lbm::io {

/// The faces of an ASCII or binary file. Throws an InputError that starts with `name`.
Polygons parse_ply(std::string_view bytes, const std::string& name);

}  // namespace lbm::io
