#include "io/hdf5/skeleton.hpp"

#include <fcntl.h>
#include <hdf5.h>

#include <cerrno>

#include "io/files/files.hpp"

namespace lbm::io {
namespace {

/// With room to spare for HDF5's own structures.
std::int64_t most_header_bytes(const Attributes& attributes) {
  std::int64_t bytes = 16384;
  for (const auto& entry : attributes) bytes += 512 + 2 * entry.second.bytes().size();
  return bytes;
}

void reserve_room(const std::filesystem::path& file, std::int64_t from, std::int64_t bytes) {
  const Descriptor descriptor(file, O_WRONLY | O_CREAT);
  // Not posix_fallocate: where the file system has no such call, that writes to every block.
  if (::fallocate(descriptor.number(), 0, from, bytes) == 0) return;
  if (errno != EOPNOTSUPP && errno != ENOSYS) fail_to_write(file, errno);
  std::error_code unknown;
  if (std::filesystem::space(file, unknown).available < bytes) fail_to_write(file, ENOSPC);
}

}  // namespace

void create_skeleton(const std::filesystem::path& file, const FileLayout& layout) {
  std::int64_t header_bytes = most_header_bytes(layout.attributes);
  std::int64_t value_bytes = 0;
  for (const DatasetLayout& dataset : layout.datasets) {
    std::int64_t bytes = dataset.value_bytes();
    for (const std::uint64_t size : dataset.shape) bytes *= size;
    value_bytes += bytes;
    header_bytes += most_header_bytes(dataset.attributes);
  }
  make_folder(file.parent_path());
  // HDF5 empties the file that it creates, so this first reservation is only a trial.
  reserve_room(file, 0, header_bytes);
  Hdf5Handle handle(H5Fcreate(file.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, hdf5_access()));
  reserve_room(file, 0, header_bytes + value_bytes);

  const Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE));
  check_hdf5(H5Pset_create_intermediate_group(links, 1));
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  check_hdf5(H5Pset_alloc_time(creation, H5D_ALLOC_TIME_EARLY));
  check_hdf5(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
  check_hdf5(H5Pset_obj_track_times(creation, false));
  std::string names;
  for (const DatasetLayout& dataset : layout.datasets) {
    write_attributes(
        Hdf5Handle(H5Dcreate2(handle, dataset.name.c_str(), hdf5_type(dataset.type),
                              hdf5_space(dataset.shape), links, creation, H5P_DEFAULT)),
        dataset.attributes);
    names += dataset.name + "\n";
  }
  write_attributes(handle, layout.attributes);
  write_attributes(handle, {{dataset_list, Attribute::text(names)}});
  check_hdf5(H5Fclose(handle.release()));
}

void add_root_attributes(const std::filesystem::path& file, const Attributes& attributes) {
  reserve_room(file, static_cast<std::int64_t>(std::filesystem::file_size(file)),
               most_header_bytes(attributes));
  Hdf5Handle handle(H5Fopen(file.c_str(), H5F_ACC_RDWR, hdf5_access()));
  write_attributes(handle, attributes);
  check_hdf5(H5Fclose(handle.release()));
}

}  // namespace lbm::io
