#include "io/hdf5/parallel_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <hdf5.h>
#include <unistd.h>
#include <xxhash.h>

#include <cstdlib>
#include <future>

#include "comm/failure.hpp"
#include "io/files/files.hpp"
#include "io/hdf5/skeleton.hpp"

namespace lbm::io {
namespace {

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

/// The ranks write only values together. The root writes all of HDF5's own structures alone,
/// because a collective close never returns if one rank fails to write its share of them.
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
    agree([&] {
      if (world_.is_root()) create_skeleton(file_, layout_);
    });
    // A collective open that fails on some ranks only may never return.
    agree([&] {
      if (::access(file_.c_str(), W_OK) != 0) {
        throw Hdf5Error(fmt::format("rank {} cannot open it", world_.rank()));
      }
      if (world_.node_rank() == 0) descriptor_.emplace(file_, O_WRONLY);
    });
    agree([&] {
      const Hdf5Handle access = hdf5_access();
      if (world_.size() > 1) {
        check_hdf5(H5Pset_fapl_mpio(access, world_.communicator(), MPI_INFO_NULL));
      }
      handle_.emplace(H5Fopen(file_.c_str(), H5F_ACC_RDWR, access));
      for (const DatasetLayout& layout : layout_.datasets) {
        datasets_.emplace_back(H5Dopen2(*handle_, layout.name.c_str(), H5P_DEFAULT));
      }
    });
  }

  /// With `remember`, keeps the slab's hash for `read_back`.
  void write(std::size_t dataset, const Slab& slab, const void* values, bool remember) {
    const DatasetLayout& layout = layout_.datasets.at(dataset);
    const bool merged = world_.size() > 1 && world_.any(is_scattered(layout, slab));
    agree([&] {
      const SlabSpaces spaces = select_slab(datasets_[dataset], slab);
      const std::size_t bytes = H5Sget_select_npoints(spaces.memory) * layout.value_bytes();
      const Hdf5Handle transfer(H5Pcreate(H5P_DATASET_XFER));
      if (merged) check_hdf5(H5Pset_dxpl_mpio(transfer, H5FD_MPIO_COLLECTIVE));
      const char nothing = 0;
      check_hdf5(H5Dwrite(datasets_[dataset], hdf5_type(layout.type), spaces.memory, spaces.file,
                          transfer, bytes == 0 ? &nothing : values));
      if (remember && bytes > 0)
        written_.push_back({dataset, slab, bytes, XXH3_64bits(values, bytes)});
      // The disk works while the next values are fetched.
      unsynced_bytes_ += bytes;
      const bool busy = syncing_.valid() &&
                        syncing_.wait_for(std::chrono::seconds(0)) != std::future_status::ready;
      if (unsynced_bytes_ > (1 << 25) && !busy) start_sync();
    });
  }

  void close(const Attributes& last) {
    agree([&] { check_hdf5(close_handles()); });
    agree([&] {
      if (world_.is_root() && !last.empty()) add_root_attributes(file_, last);
    });
    agree([&] { start_sync(); });
  }

  herr_t close_handles() {
    datasets_.clear();
    const herr_t result = handle_ ? H5Fclose(handle_->release()) : 0;
    handle_.reset();
    return result;
  }

  void read_back() const {
    agree([&] {
      const Hdf5Reader reader(file_);
      std::vector<std::byte> values;
      for (const Written& part : written_) {
        values.resize(part.bytes);
        reader.read(part.dataset, part.slab, values.data());
        if (XXH3_64bits(values.data(), part.bytes) != part.hash) {
          throw Hdf5Error("it did not read back as it was written");
        }
      }
    });
  }

  void wait_for_disk() {
    if (syncing_.valid()) syncing_.get();
  }

 private:
  struct Written {
    std::size_t dataset = 0;
    Slab slab;
    std::size_t bytes = 0;
    std::uint64_t hash = 0;
  };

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
  std::vector<Written> written_;
  std::optional<Descriptor> descriptor_;  ///< On each node's first rank, which syncs for the node.
  std::future<void> syncing_;
  std::size_t unsynced_bytes_ = 0;
};

}  // namespace

void prepare_parallel_files() {
  // We use no shared file pointer. Its components leave lock files and semaphores behind a killed
  // job.
  setenv("OMPI_MCA_sharedfp", "^lockedfile,sm", 0);
}

void write_in_parallel(const std::filesystem::path& file, const FileLayout& layout,
                       const comm::World& world, const FillFile& fill,
                       const std::function<void()>& check) {
  OpenParallelFile open(partial_name(file), layout, world);
  // One rank writes without MPI-IO, and hears of every error.
  const bool reads_back = !check && world.size() > 1;
  try {
    open.create();
    open.close(fill([&](std::size_t dataset, const Slab& slab, const void* values) {
      open.write(dataset, slab, values, reads_back);
    }));
    if (reads_back) open.read_back();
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
