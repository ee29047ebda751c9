#include "io/geometry/voxels/stored_array.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <mutex>

#include "io/geometry/inflater.hpp"
#include "io/geometry/input_file.hpp"
#include "io/geometry/voxels/box_rows.hpp"
#include "io/geometry/voxels/solid_bits.hpp"
#include "io/geometry/voxels/solid_rule.hpp"

namespace lbm::io {
namespace {

class ArrayImage : public VoxelImage {
 public:
  ArrayImage(VoxelFile file, StoredArray array)
      : VoxelImage(array.header), file_(std::move(file)), array_(std::move(array)) {
    const std::vector<std::filesystem::path>& named = header().data_files;
    for (const auto& path : named.empty() ? std::vector{file_.file} : named) {
      parts_.push_back({path, array_.offset});
    }
    for (Part& part : parts_) check_size(part);
    voxels_per_part_ = comm::product(header().cells) / std::ssize(parts_);
  }

  std::vector<std::uint8_t> solid_in(const comm::Box& box) const override {
    return array_.is_compressed || array_.is_x_slowest ? from_bits(box) : from_files(box);
  }

 private:
  struct Part {
    std::filesystem::path file;
    std::int64_t offset;
  };

  /// In a double, since a header's counts may overflow an integer.
  double bytes_per_part() const {
    const auto [nx, ny, nz] = header().cells;
    return 1.0 * nx * ny * nz * array_.type.bytes / static_cast<double>(parts_.size());
  }

  [[noreturn]] void refuse_size(const Part& part, const std::string& held, bool is_short) const {
    refuse_file(
        part.file,
        fmt::format("the header promises {} voxels of {}, or {:.0f} bytes{}, but the file {}. {}",
                    fmt::join(header().cells, " x "), array_.type.name(), bytes_per_part(),
                    parts_.size() > 1 ? " in each file" : "", held,
                    is_short ? "Copy it again if it is truncated, or correct the header"
                             : "Correct the header's sizes, type or offset"));
  }

  void check_size(Part& part) const {
    const std::int64_t size = size_of_file(part.file);
    const auto held = static_cast<double>(size - std::clamp<std::int64_t>(part.offset, 0, size));
    const double needed = bytes_per_part();
    if (array_.is_compressed) {
      if (needed <= held * most_deflate_ratio) return;
      refuse_size(part, fmt::format("has only {:.0f} compressed bytes for them", held), true);
    }
    const bool may_be_longer = array_.may_have_trailer || part.offset == StoredArray::at_end;
    if (held < needed || (held > needed && !may_be_longer)) {
      refuse_size(part, fmt::format("has {:.0f} for them", held), held < needed);
    }
    if (part.offset == StoredArray::at_end) part.offset = size - static_cast<std::int64_t>(needed);
  }

  std::vector<std::uint8_t> from_files(const comm::Box& wanted) const {
    const Part* open = nullptr;
    std::ifstream stream;
    std::vector<char> values;
    return filled_by_rows(wanted, [&](const comm::Index3& voxel, std::span<std::uint8_t> row) {
      const std::int64_t index = box().index_of(voxel);
      if (const Part& part = parts_[index / voxels_per_part_]; open != &part) {
        stream = open_input(part.file);
        open = &part;
      }
      values.resize(row.size() * array_.type.bytes);
      stream.seekg(open->offset + index % voxels_per_part_ * array_.type.bytes);
      if (!stream.read(values.data(), std::ssize(values))) {
        refuse_file(open->file, "reading failed. Check the disk");
      }
      classify_voxels(file_, array_.type, values.data(), row);
    });
  }

  void unpack(const Part& part, SolidBits& bits) const {
    constexpr std::int64_t piece = 1 << 16;
    std::ifstream stream = open_input(part.file);
    stream.seekg(part.offset);
    std::optional<Inflater> inflater;
    if (array_.is_compressed) inflater.emplace(stream, part.file);
    std::vector<char> values;
    const auto read = [&](std::int64_t bytes) {
      values.resize(bytes);
      if (inflater ? inflater->read(values) != bytes : !stream.read(values.data(), bytes)) {
        refuse_size(part, "holds fewer", true);
      }
    };
    for (std::int64_t left = array_.unpacked_offset; left > 0; left -= piece) {
      read(std::min(left, piece));
    }
    std::vector<std::uint8_t> solid;
    for (std::int64_t left = voxels_per_part_; left > 0; left -= piece) {
      solid.resize(std::min(left, piece));
      read(std::ssize(solid) * array_.type.bytes);
      classify_voxels(file_, array_.type, values.data(), solid);
      bits.append(solid);
    }
    if (inflater && inflater->read(values) != 0) refuse_size(part, "holds more", false);
  }

  /// A box cannot be picked out of these files, so the first call reads them through.
  std::vector<std::uint8_t> from_bits(const comm::Box& wanted) const {
    if (const std::lock_guard lock(mutex_); !bits_) {
      SolidBits bits;
      for (const Part& part : parts_) unpack(part, bits);
      bits_ = std::move(bits);
    }
    const comm::Index3& cells = header().cells;
    const comm::Index3 strides = array_.is_x_slowest
                                     ? comm::Index3{cells[1] * cells[2], cells[2], 1}
                                     : comm::Index3{1, cells[0], cells[0] * cells[1]};
    return filled_by_rows(wanted, [&](const comm::Index3& at, std::span<std::uint8_t> row) {
      bits_->unpack(at[0] * strides[0] + at[1] * strides[1] + at[2] * strides[2], strides[0], row);
    });
  }

  VoxelFile file_;
  StoredArray array_;
  std::vector<Part> parts_;
  std::int64_t voxels_per_part_ = 0;
  mutable std::mutex mutex_;
  mutable std::optional<SolidBits> bits_;
};

}  // namespace

std::unique_ptr<VoxelImage> open_stored_array(const VoxelFile& file, StoredArray array) {
  return std::make_unique<ArrayImage>(file, std::move(array));
}

}  // namespace lbm::io
