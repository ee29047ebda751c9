// Any bytes are either refused, or give an image whose corner reads the same alone as with the
// rest. They are taken for a MetaImage unless they start as another format does.
#include <unistd.h>

#include <cstdint>
#include <cstdlib>
#include <fstream>

#include "comm/failure.hpp"
#include "io/geometry/voxels/voxel_image.hpp"

namespace {

/// A copy of the seeds, so that their headers find their data files. scripts/fuzz starts beside
/// them.
struct SeedFolder {
  SeedFolder() { std::filesystem::copy("image", path); }
  ~SeedFolder() {
    std::error_code ignored;
    remove_all(path, ignored);
  }

  std::filesystem::path path =
      std::filesystem::temp_directory_path() / ("lbm-fuzz-" + std::to_string(getpid()));
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace lbm;
  static const SeedFolder folder;
  const io::VoxelFile file{.file = folder.path / "scan.mhd", .solid_values = {1, 3}};
  std::filesystem::remove(file.file);
  std::ofstream(file.file, std::ios::binary)
      .write(reinterpret_cast<const char*>(data), static_cast<std::streamsize>(size));
  try {
    const auto image = io::open_voxel_image(file);
    if (image->box().empty()) std::abort();
    const comm::Box box = comm::intersection(image->box(), {{}, {64, 64, 64}});
    const auto corner = image->solid_in({comm::moved(box.high, {-1, -1, -1}), box.high});
    if (corner.at(0) != image->solid_in(box).back()) std::abort();
  } catch (const InputError&) {
    return 0;
  }
  return 0;
}
