#pragma once

#include <string>
#include <string_view>

#include "io/geometry/polygons.hpp"

namespace lbm::io {

/// The faces of all groups of a Wavefront file. Throws an InputError that starts with `name`.
Polygons parse_obj(std::string_view bytes, const std::string& name);

}  // namespace lbm::io
