#include "io/geometry/voxels/voxel_image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/geometry/formats.hpp"
#include "io/geometry/input_file.hpp"
#include "io/geometry/voxels/array_headers.hpp"
#include "io/geometry/voxels/box_rows.hpp"
#include "io/geometry/voxels/hdf5_image.hpp"
#include "io/geometry/voxels/solid_rule.hpp"
#include "io/geometry/voxels/tiff_image.hpp"

namespace lbm::io {
namespace {

constexpr std::int64_t longest_image_header = 1 << 20;

class ImageInMemory : public VoxelImage {
 public:
  explicit ImageInMemory(VoxelFile file)
      : VoxelImage({file.array->cells}), file_(std::move(file)) {}

  std::vector<std::uint8_t> solid_in(const comm::Box& wanted) const override {
    const VoxelArray& array = *file_.array;
    return filled_by_rows(wanted, [&](const comm::Index3& voxel, std::span<std::uint8_t> row) {
      classify_voxels(file_, array.type, &array.values[box().index_of(voxel) * array.type.bytes],
                      row);
    });
  }

 private:
  VoxelFile file_;
};

StoredNumber raw_type_of(const VoxelFile& file) {
  for (const char kind : {'u', 'i', 'f'}) {
    for (const int bytes : {1, 2, 4, 8}) {
      const StoredNumber type{kind, bytes};
      if (type.is_readable() && type.name() == file.dtype) return type;
    }
  }
  refuse_file(file.file, "unknown dtype '" + file.dtype + "'");
}

/// A file of the right size is raw, whatever its first voxels happen to spell.
std::unique_ptr<VoxelImage> open_raw_image(const VoxelFile& file, const FileFormat* format) {
  const StoredNumber type = raw_type_of(file);
  const auto [nx, ny, nz] = file.cells;
  const double needed = 1.0 * nx * ny * nz * type.bytes;
  if (const auto bytes = size_of_file(file.file); static_cast<double>(bytes) != needed) {
    refuse_file(
        file.file,
        fmt::format("the file has {} bytes, but {} x {} x {} voxels of {} take {:.0f}. {}", bytes,
                    nx, ny, nz, file.dtype, needed,
                    format != nullptr ? "It seems that " + format->complaint()
                                      : "Check cells and dtype; the file must have no header"));
  }
  return open_stored_array(file, {{file.cells}, type});
}

}  // namespace

bool VoxelHeader::has_uneven_voxels(int dimensions) const {
  if (!voxel_size) return false;
  const auto [least, most] =
      std::minmax_element(voxel_size->begin(), voxel_size->begin() + dimensions);
  return *most > 1.001 * *least;
}

bool VoxelHeader::contradicts(const Vector3& sides, int dimensions) const {
  if (!has_uneven_voxels(dimensions) ||
      !VoxelHeader{.voxel_size = sides}.has_uneven_voxels(dimensions))
    return false;
  for (int axis = 1; axis < dimensions; ++axis) {
    const double ratio = sides[axis] / sides[0] * (*voxel_size)[0] / (*voxel_size)[axis];
    if (std::abs(ratio - 1) > 0.05) return true;
  }
  return false;
}

std::unique_ptr<VoxelImage> open_voxel_image(const VoxelFile& file) {
  using enum FileFormat::Id;
  if (file.array) return std::make_unique<ImageInMemory>(file);
  if (std::error_code error; is_directory(file.file, error)) return open_tiff_folder(file);
  const std::string start = start_of_file(file.file, longest_image_header);
  const FileFormat* format = format_of(start, file.file);
  if (!file.dtype.empty()) return open_raw_image(file, format);
  if (!file.dataset.empty()) return open_hdf5_image(file);
  if (format == nullptr) {
    refuse_file(file.file,
                "this is no TIFF, .npy, MetaImage or NRRD file, so the layout is missing. Give "
                "cells and dtype for raw values, or dataset for HDF5");
  }
  switch (format->id) {
    case tiff:
      return open_tiff_stack(file);
    case npy:
      return open_stored_array(file, parse_npy_header(start, file.file));
    case metaimage:
      return open_stored_array(file, parse_metaimage_header(start, file.file));
    case nrrd:
      return open_stored_array(file, parse_nrrd_header(start, file.file));
    default:
      // Of scan.nii.gz, the name within says more.
      const FileFormat* packed = format->id == gzip ? format_of({}, file.file.stem()) : nullptr;
      refuse_file(file.file,
                  (packed != nullptr && packed->id == foreign ? packed : format)->complaint());
  }
}

}  // namespace lbm::io
