#include "io/output/parallel_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <hdf5.h>

#include <cerrno>
#include <cstdlib>
#include <future>

#include "comm/failure.hpp"
#include "io/output/files.hpp"

namespace lbm::io {
namespace {

/// With room to spare for HDF5's own structures.
std::int64_t most_file_bytes(const FileLayout& layout) {
  const auto header_bytes = [](const Attributes& attributes) {
    std::int64_t bytes = 16384;
    for (const auto& entry : attributes) bytes += 512 + 2 * entry.second.bytes().size();
    return bytes;
  };
  std::int64_t total = header_bytes(layout.attributes);
  for (const DatasetLayout& dataset : layout.datasets) {
    std::int64_t bytes = dataset.value_bytes();
    for (const std::uint64_t size : dataset.shape) bytes *= size;
    total += bytes + header_bytes(dataset.attributes);
  }
  return total;
}

/// MPI-IO may lose data in silence when a disk fills, so the room is taken before it is needed.
void reserve_room(const std::filesystem::path& file, std::int64_t bytes) {
  const Descriptor descriptor(file, O_WRONLY | O_CREAT);
  // Not posix_fallocate: where the file system has no such call, that writes to every block.
  if (::fallocate(descriptor.number(), 0, 0, bytes) == 0) return;
  if (errno != EOPNOTSUPP && errno != ENOSYS) fail_to_write(file, errno);
  std::error_code unknown;
  if (std::filesystem::space(file, unknown).available < bytes) fail_to_write(file, ENOSPC);
}

/// Whether a slab lies in the file as many short runs, which MPI-IO should merge across ranks.
bool is_scattered(const DatasetLayout& dataset, const Slab& slab) {
  std::uint64_t run = dataset.value_bytes();
  std::uint64_t runs = 1;
  bool whole = true;
  for (std::size_t axis = slab.count.size(); axis-- > 0;) {
    (whole ? run : runs) *= slab.count[axis];
    whole = whole && slab.count[axis] == dataset.shape[axis];
  }
  return runs > 1 && run < (1U << 17);
}

class OpenParallelFile {
 public:
  OpenParallelFile(std::filesystem::path file, const FileLayout& layout, const comm::World& world)
      : file_(std::move(file)), layout_(layout), world_(world) {}

  /// Closing is collective, so a rank that unwinds alone must leave the file open.
  ~OpenParallelFile() {
    for (Hdf5Handle& dataset : datasets_) dataset.release();
    if (handle_) handle_->release();
  }

  void create() {
    const std::int64_t bytes = most_file_bytes(layout_);
    // HDF5 empties the file that it creates, but cannot recover from a disk that is full already.
    agree([&] {
      if (!world_.is_root()) return;
      make_folder(file_.parent_path());
      reserve_room(file_, std::min<std::int64_t>(bytes, 1 << 20));
    });
    agree([&] {
      const Hdf5Handle access = hdf5_access();
      if (world_.size() > 1) {
        check_hdf5(H5Pset_fapl_mpio(access, world_.communicator(), MPI_INFO_NULL));
      }
      handle_.emplace(H5Fcreate(file_.c_str(), H5F_ACC_TRUNC, H5P_DEFAULT, access));
    });
    agree([&] {
      if (world_.is_root()) reserve_room(file_, bytes);
      if (world_.node_rank() == 0) descriptor_.emplace(file_, O_WRONLY);
    });
    agree([&] { create_datasets(); });
  }

  void write(std::size_t dataset, const Slab& slab, const void* values) {
    const DatasetLayout& layout = layout_.datasets.at(dataset);
    const bool merged = world_.size() > 1 && world_.any(is_scattered(layout, slab));
    agree([&] {
      const SlabSpaces spaces = select_slab(datasets_[dataset], slab);
      const Hdf5Handle transfer(H5Pcreate(H5P_DATASET_XFER));
      if (merged) check_hdf5(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
      const char nothing = 0;
      check_hdf5(H5Dwrite(datasets_[dataset], hdf5_type(layout.type), spaces.memory, spaces.file,
                          transfer, slab.count.empty() ? &nothing : values));
      // The disk works while the next values are fetched.
      unsynced_bytes_ += H5Sget_select_npoints(spaces.memory) * layout.value_bytes();
      const bool busy = syncing_.valid() &&
                        syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
      if (unsynced_bytes_ > (1 << 25) && !busy) start_sync();
    });
  }

  void close(const Attributes& last) {
    agree([&] { write_attributes(*handle_, last); });
    agree([&] { check_hdf5(close_handles()); });
    agree([&] { start_sync(); });
  }

  herr_t close_handles() {
    datasets_.clear();
    const herr_t result = handle_ ? H5Fclose(handle_->release()) : 0;
    handle_.reset();
    return result;
  }

  void wait_for_disk() {
    if (syncing_.valid()) syncing_.get();
  }

 private:
  /// Runs calls that are local, or that every rank completes whatever their outcome.
  void agree(const std::function<void()>& calls) const {
    world_.together([&] {
      try {
        calls();
      } catch (const Hdf5Error& error) {
        throw Failure(fmt::format(
            "cannot write {}: {}. Check that the disk has room and that every node can reach it.",
            file_.string(), error.what()));
      }
    });
  }

  void create_datasets() {
    const Hdf5Handle links(H5Pcreate(H5P_LINK_CREATE));
    check_hdf5(H5Pset_create_intermediate_group(links, 1));
    const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
    check_hdf5(H5Pset_fill_time(creation, H5D_FILL_TIME_NEVER));
    check_hdf5(H5Pset_obj_track_times(creation, false));
    std::string names;
    for (const DatasetLayout& layout : layout_.datasets) {
      datasets_.emplace_back(H5Dcreate2(*handle_, layout.name.c_str(), hdf5_type(layout.type),
                                        hdf5_space(layout.shape), links, creation, H5P_DEFAULT));
      write_attributes(datasets_.back(), layout.attributes);
      names += layout.name + "\n";
    }
    write_attributes(*handle_, layout_.attributes);
    write_attributes(*handle_, {{dataset_list, Attribute::text(names)}});
  }

  void start_sync() {
    if (!descriptor_) return;
    wait_for_disk();
    unsynced_bytes_ = 0;
    syncing_ = std::async(std::launch::async, [this] { descriptor_->sync(); });
  }

  std::filesystem::path file_;
  const FileLayout& layout_;
  comm::World world_;
  std::optional<Hdf5Handle> handle_;
  std::vector<Hdf5Handle> datasets_;
  std::optional<Descriptor> descriptor_;  ///< On each node's first rank, which syncs for the node.
  std::future<void> syncing_;
  std::int64_t unsynced_bytes_ = 0;
};

}  // namespace

void prepare_parallel_files() {
  // We use no shared file pointer. Its components leave lock files and semaphores behind a killed
  // job, and overflow a buffer on a long path.
  setenv("OMPI_MCA_sharedfp", "^lockedfile,sm", 0);
}

void write_in_parallel(const std::filesystem::path& file, const FileLayout& layout,
                       const comm::World& world, const FillFile& fill,
                       const std::function<void()>& check) {
  OpenParallelFile open(partial_name(file), layout, world);
  try {
    open.create();
    open.close(fill([&](std::size_t dataset, const Slab& slab, const void* values) {
      open.write(dataset, slab, values);
    }));
    if (check) check();
    world.together([&] { open.wait_for_disk(); });
    world.together([&] {
      if (!world.is_root()) return;
      publish(file);
      Descriptor(std::filesystem::absolute(file).parent_path(), O_RDONLY).sync();
    });
  } catch (const SharedFailure&) {
    open.close_handles();
    std::error_code ignored;
    if (world.is_root()) std::filesystem::remove(partial_name(file), ignored);
    throw;
  }
}

}  // namespace lbm::io
