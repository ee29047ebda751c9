#pragma once

#include <cstddef>
#include <span>

#include "comm/node.hpp"

namespace lbm::comm {

/// Memory that the ranks of a node share, with a part for each. MPI removes its name once all have
/// it, so it goes with the last of them however that ends.
class SharedWindow {
 public:
  /// Collective. Throws a SharedFailure if any node cannot have one.
  SharedWindow(const World& world, std::size_t own_bytes);

  /// Collective, unless an exception is in flight.
  ~SharedWindow();
  SharedWindow(const SharedWindow&) = delete;
  SharedWindow& operator=(const SharedWindow&) = delete;

  /// Whole pages, of a rank on this node. Never empty.
  std::span<std::byte> part_of(int world_rank) const;

  /// Goes between writing and the message that says so, and between that message and reading.
  void synchronise() const;

 private:
  Node node_;
  MPI_Win window_ = MPI_WIN_NULL;
};

}  // namespace lbm::comm
