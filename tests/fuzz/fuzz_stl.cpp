// Any bytes are either refused or give a mesh whose indices are all in range.
#include <cstdint>
#include <cstdlib>

#include "comm/failure.hpp"
#include "io/geometry/mesh.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  lbm::io::Mesh mesh;
  try {
    mesh =
        lbm::io::weld(lbm::io::parse_stl({reinterpret_cast<const char*>(data), size}, "part.stl"));
  } catch (const lbm::InputError&) {
    return 0;
  }
  for (std::size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (mesh.part_of.at(i) >= mesh.part_count) std::abort();
    for (const std::uint32_t corner : mesh.triangles[i]) {
      if (corner >= mesh.vertices.size()) std::abort();
    }
  }
  return 0;
}
