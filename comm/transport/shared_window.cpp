#include "comm/transport/shared_window.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdlib>
#include <exception>
#include <filesystem>
#include <memory>

#include "comm/failure.hpp"
#include "comm/launch.hpp"

namespace lbm::comm {
namespace {

constexpr std::size_t page = 4096;

// Open MPI leaves the other ranks waiting if the first cannot make the window's file.
void require_room_for_window(std::uint64_t node_bytes) {
  constexpr std::uint64_t mebibyte = 1 << 20;
  const std::uint64_t needed = node_bytes + node_bytes / 8 + mebibyte;
  const auto require = [&](std::uint64_t room, const std::string& what) {
    if (needed <= room) return;
    throw Failure(fmt::format("{} on {} is {} MiB, and a shared window needs {} MiB", what,
                              host_name(), room / mebibyte, needed / mebibyte + 1));
  };
  if (rlimit limit{}; ::getrlimit(RLIMIT_FSIZE, &limit) == 0) {
    require(limit.rlim_cur, "the limit on a file's size (ulimit -f)");
  }
  const char* chosen = std::getenv("OMPI_MCA_osc_sm_backing_directory");
  const char* folder = chosen != nullptr ? chosen : "/dev/shm";
  if (::access(folder, W_OK) == 0) {
    require(std::filesystem::space(folder).available, fmt::format("the room in {}", folder));
  } else if (chosen != nullptr) {
    throw Failure(fmt::format("{}, Open MPI's osc_sm_backing_directory, cannot be written on {}",
                              folder, host_name()));
  }
}

}  // namespace

SharedWindow::SharedWindow(const World& world, std::size_t own_bytes) : node_(world) {
  // One page more, since a part may start anywhere.
  const std::uint64_t size = (own_bytes / page + 2) * page;
  std::uint64_t node_bytes = 0;
  MPI_Allreduce(&size, &node_bytes, 1, MPI_UINT64_T, MPI_SUM, node_.communicator());
  world.together([&] { require_room_for_window(node_bytes); });

  void* base = nullptr;
  const int error = MPI_Win_allocate_shared(static_cast<MPI_Aint>(size), 1, MPI_INFO_NULL,
                                            node_.communicator(), &base, &window_);
  world.together([&] {
    if (error == MPI_SUCCESS) return;
    throw Failure(
        fmt::format("the MPI library gives no shared window on {} (Open MPI needs its component "
                    "sm, which OMPI_MCA_osc may leave out)",
                    host_name()));
  });
  MPI_Win_lock_all(MPI_MODE_NOCHECK, window_);
}

SharedWindow::~SharedWindow() {
  // A rank that fails alone would wait for the others for ever.
  if (std::uncaught_exceptions() > 0) return;
  MPI_Win_unlock_all(window_);
  MPI_Win_free(&window_);
}

std::span<std::byte> SharedWindow::part_of(int world_rank) const {
  MPI_Aint size = 0;
  int unit = 0;
  void* start = nullptr;
  MPI_Win_shared_query(window_, node_.rank_of(world_rank).value(), &size, &unit, &start);
  std::size_t room = size;
  const std::size_t bytes = (room / page - 1) * page;
  return {static_cast<std::byte*>(std::align(page, bytes, start, room)), bytes};
}

void SharedWindow::synchronise() const { MPI_Win_sync(window_); }

}  // namespace lbm::comm
