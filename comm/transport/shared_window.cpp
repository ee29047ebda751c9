#include "comm/transport/shared_window.hpp"

#include <fmt/format.h>

#include <exception>
#include <filesystem>
#include <memory>

#include "comm/failure.hpp"
#include "comm/launch.hpp"

namespace lbm::comm {
namespace {

constexpr std::size_t page = 4096;

// Open MPI leaves the other ranks waiting if the first finds no room.
void require_room_in_shared_memory(std::uint64_t node_bytes) {
  std::error_code unknown;
  const std::uintmax_t room = std::filesystem::space("/dev/shm", unknown).available;
  constexpr std::uint64_t mebibyte = 1 << 20;
  const std::uint64_t needed = node_bytes + node_bytes / 8 + mebibyte;
  if (unknown || needed <= room) return;
  throw Failure(fmt::format("/dev/shm on {} has {} MiB free, and a shared window needs {} MiB",
                            host_name(), room / mebibyte, needed / mebibyte + 1));
}

}  // namespace

SharedWindow::SharedWindow(const World& world, std::size_t own_bytes) : node_(world) {
  // One page more, since a part may start anywhere.
  const std::uint64_t size = (own_bytes / page + 2) * page;
  std::uint64_t node_bytes = 0;
  MPI_Allreduce(&size, &node_bytes, 1, MPI_UINT64_T, MPI_SUM, node_.communicator());
  world.together([&] { require_room_in_shared_memory(node_bytes); });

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
