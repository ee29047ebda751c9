#include "io/geometry/voxel_image.hpp"

#include <fmt/format.h>
#include <hdf5.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <mutex>
#include <string_view>

#include "comm/failure.hpp"
#include "io/hdf5/hdf5.hpp"

namespace lbm::io {
namespace {

struct RawType {
  std::string_view name;
  int bytes;
  double (*decode)(const char*);
};

template <typename Number>
constexpr RawType raw_type(std::string_view name) {
  return {name, sizeof(Number), [](const char* bytes) {
            Number value;
            std::memcpy(&value, bytes, sizeof value);
            return static_cast<double>(value);
          }};
}

constexpr std::array raw_types{raw_type<std::uint8_t>("uint8"),   raw_type<std::int8_t>("int8"),
                               raw_type<std::uint16_t>("uint16"), raw_type<std::int16_t>("int16"),
                               raw_type<std::uint32_t>("uint32"), raw_type<std::int32_t>("int32"),
                               raw_type<std::uint64_t>("uint64"), raw_type<std::int64_t>("int64"),
                               raw_type<float>("float32"),        raw_type<double>("float64")};

[[noreturn]] void refuse_image(const VoxelFile& file, const std::string& complaint) {
  throw InputError(file.file.string() + ": " + complaint);
}

std::uintmax_t image_bytes(const VoxelFile& file) {
  std::error_code error;
  const auto bytes = std::filesystem::file_size(file.file, error);
  if (error) refuse_image(file, error.message() + ". Paths are relative to the case file");
  return bytes;
}

class RawImage {
 public:
  explicit RawImage(const VoxelFile& file)
      : file_(file), type_(std::ranges::find(raw_types, file.dtype, &RawType::name)) {
    if (type_ == raw_types.end()) refuse_image(file, "unknown dtype '" + file.dtype + "'");
    const auto [nx, ny, nz] = file.cells;
    const double needed = 1.0 * nx * ny * nz * type_->bytes;
    if (const auto bytes = image_bytes(file); static_cast<double>(bytes) != needed) {
      refuse_image(file, fmt::format("the file has {} bytes, but {} x {} x {} voxels of {} take "
                                     "{:.0f}. Check cells and dtype; the file must have no header",
                                     bytes, nx, ny, nz, file.dtype, needed));
    }
    stream_.rdbuf()->pubsetbuf(nullptr, 0);
    stream_.open(file.file, std::ios::binary);
  }

  bool is_single_precision() const { return type_->name == "float32"; }

  void read(const comm::Box& box, std::vector<double>& values) {
    const std::int64_t length = box.extent()[0];
    std::vector<char> row(length * type_->bytes);
    for (std::int64_t first = 0; first < box.volume(); first += length) {
      stream_.seekg(comm::Box{{}, file_.cells}.index_of(box.cell_at(first)) * type_->bytes);
      if (!stream_.read(row.data(), std::ssize(row))) {
        refuse_image(file_, "the file cannot be read. Check its permissions");
      }
      for (std::int64_t x = 0; x < length; ++x) {
        values[first + x] = type_->decode(&row[x * type_->bytes]);
      }
    }
  }

 private:
  const VoxelFile& file_;
  const RawType* type_;
  std::ifstream stream_;
};

Hdf5Handle open_image_dataset(const VoxelFile& file) {
  image_bytes(file);
  const Hdf5Handle access = hdf5_access();
  H5Pset_libver_bounds(access, H5F_LIBVER_EARLIEST, H5F_LIBVER_LATEST);
  const hid_t opened = H5Fopen(file.file.c_str(), H5F_ACC_RDONLY, access);
  if (opened < 0) {
    refuse_image(file, "it cannot be opened as HDF5. For raw bytes give cells and dtype");
  }
  const hid_t dataset = H5Dopen2(Hdf5Handle(opened), file.dataset.c_str(), H5P_DEFAULT);
  if (dataset < 0) {
    refuse_image(file, "it has no dataset '" + file.dataset + "'. List them with h5ls -r");
  }
  return Hdf5Handle(dataset);
}

class DatasetImage {
 public:
  explicit DatasetImage(const VoxelFile& file) : file_(file), dataset_(open_image_dataset(file)) {
    const Hdf5Handle space(H5Dget_space(dataset_));
    rank_ = H5Sget_simple_extent_ndims(space);
    if (rank_ != 2 && rank_ != 3) {
      refuse_image(file, fmt::format("dataset '{}' has {} dimensions. It must have the shape "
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

  void read(const comm::Box& box, std::vector<double>& values) {
    Slab slab = slab_of(box);
    if (rank_ == 2) slab = {{slab.start[1], slab.start[2]}, {slab.count[1], slab.count[2]}};
    const auto [memory, file] = select_slab(dataset_, slab);
    if (H5Dread(dataset_, H5T_NATIVE_DOUBLE, memory, file, H5P_DEFAULT, values.data()) < 0) {
      refuse_image(file_, "dataset '" + file_.dataset +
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

/// Compares as `Real`: the case's 0.1 must match the 0.1 that a single-precision image holds.
template <typename Real>
bool is_solid_value(const VoxelFile& file, Real value) {
  if (file.solid_values.empty()) {
    return value >= static_cast<Real>(file.solid_min) && value <= static_cast<Real>(file.solid_max);
  }
  return std::ranges::any_of(file.solid_values,
                             [&](double solid) { return static_cast<Real>(solid) == value; });
}

template <typename Image>
std::vector<std::uint8_t> classify_voxels(const VoxelFile& file, const comm::Box& box) {
  Image image(file);
  const bool single = image.is_single_precision();
  std::vector<std::uint8_t> solid;
  solid.reserve(box.volume());
  std::vector<double> values;
  comm::for_each_piece(box, 1 << 23, [&](const comm::Box& piece) {
    values.resize(piece.volume());
    image.read(piece, values);
    for (const double value : values) {
      solid.push_back(single ? is_solid_value(file, static_cast<float>(value))
                             : is_solid_value(file, value));
    }
  });
  return solid;
}

}  // namespace

comm::Index3 voxel_extent(const VoxelFile& file) {
  if (!file.dataset.empty()) return DatasetImage(file).extent();
  const RawImage checked(file);
  return file.cells;
}

std::vector<std::uint8_t> read_solid_voxels(const VoxelFile& file, const comm::Box& box) {
  return file.dataset.empty() ? classify_voxels<RawImage>(file, box)
                              : classify_voxels<DatasetImage>(file, box);
}

}  // namespace lbm::io
