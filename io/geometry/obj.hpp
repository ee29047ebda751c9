#pragma once

#include <string>
#include <string_view>

#include "io/geometry/polygons.hpp"

namespace lbm::io {

/// The faces of a Wavefront file, or of one object or group. Throws an InputError that starts with
/// `name`.
Polygons parse_obj(std::string_view bytes, const std::string& name, PartFilter* filter = nullptr);

}  // namespace lbm::io
