// Any bytes are either refused with a complaint that names the file, or give finite triangles.
// They are taken for OBJ unless they start as another format does.
#include <cmath>
#include <cstdint>
#include <cstdlib>

#include "comm/failure.hpp"
#include "io/geometry/mesh_file.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  std::vector<lbm::io::StlTriangle> triangles;
  try {
    triangles = lbm::io::parse_mesh({reinterpret_cast<const char*>(data), size}, "part.obj");
  } catch (const lbm::InputError& error) {
    if (std::string_view(error.what()).starts_with("part.obj:")) return 0;
    throw;
  }
  if (triangles.empty()) std::abort();
  for (const lbm::io::StlTriangle& triangle : triangles) {
    for (const auto& [x, y, z] : triangle) {
      if (!std::isfinite(x) || !std::isfinite(y) || !std::isfinite(z)) std::abort();
    }
  }
  return 0;
}
