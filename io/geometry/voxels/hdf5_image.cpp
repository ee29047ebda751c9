#include "io/geometry/voxels/hdf5_image.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <mutex>

#include "io/geometry/formats.hpp"
#include "io/geometry/input_file.hpp"
#include "io/geometry/voxels/solid_rule.hpp"
#include "io/hdf5/hdf5.hpp"

namespace lbm::io {
namespace {

Hdf5Handle open_image_dataset(const VoxelFile& file) {
  const Hdf5Handle access = hdf5_access();
  H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
  const hid_t opened = H5Fopen(file.file.c_str(), H5F_ACC_RDONLY, access);
  if (opened < 0) {
    const FileFormat* format = format_of(start_of_file(file.file, 512), file.file);
    refuse_file(file.file, "it cannot be opened as HDF5. " +
                               (format != nullptr && format->id != FileFormat::Id::hdf5
                                    ? "It seems that " + format->complaint()
                                    : "For raw bytes give cells and dtype"));
  }
  const hid_t dataset = H5Dopen2(Hdf5Handle(opened), file.dataset.c_str(), H5P_DEFAULT);
  if (dataset < 0) {
    refuse_file(file.file, "it has no dataset '" + file.dataset + "'. List them with h5ls -r");
  }
  return Hdf5Handle(dataset);
}

class ImageDataset {
 public:
  explicit ImageDataset(const VoxelFile& file) : file_(file), dataset_(open_image_dataset(file)) {
    const Hdf5Handle space(H5Dget_space(dataset_));
    rank_ = H5Sget_simple_extent_ndims(space);
    if (rank_ != 2 && rank_ != 3) {
      refuse_file(file.file, fmt::format("dataset '{}' has {} dimensions. It must have the shape "
                                         "(nz, ny, nx) or (ny, nx)",
                                         file.dataset, rank_));
    }
    std::array<hsize_t, 3> shape{1, 1, 1};
    H5Sget_simple_extent_dims(space, &shape[3 - rank_], nullptr);
    std::ranges::reverse_copy(shape, extent_.begin());
  }

  comm::Index3 extent() const { return extent_; }

  bool is_single_precision() const {
    const Hdf5Handle type(H5Dget_type(dataset_));
    return H5Tget_class(type) == H5T_FLOAT && H5Tget_size(type) == 4;
  }

  void read(const comm::Box& box, hid_t type, char* values) {
    Slab slab = slab_of(box);
    if (rank_ == 2) slab = {{slab.start[1], slab.start[2]}, {slab.count[1], slab.count[2]}};
    const auto [memory, file] = select_slab(dataset_, slab);
    if (H5Dread(dataset_, type, memory, file, H5P_DEFAULT, values) < 0) {
      refuse_file(file_.file,
                  "dataset '" + file_.dataset +
                      "' cannot be read as numbers. Save it as integers or floats, with "
                      "gzip or no compression");
    }
  }

 private:
  /// A parallel build of HDF5 is not thread-safe.
  static inline std::mutex library_mutex;
  std::lock_guard<std::mutex> lock_{library_mutex};
  const VoxelFile& file_;
  Hdf5Handle dataset_;
  int rank_ = 0;
  comm::Index3 extent_{};
};

class Hdf5Image : public VoxelImage {
 public:
  explicit Hdf5Image(const VoxelFile& file)
      : VoxelImage({ImageDataset(file).extent()}), file_(file) {}

  std::vector<std::uint8_t> solid_in(const comm::Box& box) const override {
    ImageDataset dataset(file_);
    const StoredNumber type{'f', dataset.is_single_precision() ? 4 : 8};
    std::vector<std::uint8_t> solid(box.volume());
    std::vector<char> values;
    comm::for_each_piece(box, 1 << 23, [&](const comm::Box& piece) {
      values.resize(piece.volume() * type.bytes);
      dataset.read(piece, type.bytes == 4 ? H5T_NATIVE_FLOAT : H5T_NATIVE_DOUBLE, values.data());
      classify_voxels(file_, type, values.data(),
                      std::span(solid).subspan(box.index_of(piece.low), piece.volume()));
    });
    return solid;
  }

 private:
  VoxelFile file_;
};

}  // namespace

std::unique_ptr<VoxelImage> open_hdf5_image(const VoxelFile& file) {
  return std::make_unique<Hdf5Image>(file);
}

}  // namespace lbm::io
