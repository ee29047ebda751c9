#pragma once

#include <cstdint>
#include <deque>
#include <span>

namespace lbm::io {

/// A bit for each voxel. It grows as they arrive, so a header's word alone takes no memory.
class SolidBits {
 public:
  void append(std::span<const std::uint8_t> solid) {
    for (std::size_t i = 0; i < solid.size();) {
      if (count_ % 64 == 0) words_.push_back(0);
      std::uint64_t word = words_.back();
      std::uint64_t count = count_;
      do {
        word |= std::uint64_t{solid[i++]} << count++ % 64;
      } while (count % 64 != 0 && i < solid.size());
      words_.back() = word;
      count_ = count;
    }
  }

  /// Fills `solid` with every stride-th bit from `first`.
  void unpack(std::uint64_t first, std::uint64_t stride, std::span<std::uint8_t> solid) const {
    std::uint64_t at = first;
    for (std::size_t i = 0; i < solid.size();) {
      const std::uint64_t index = at / 64;
      const std::uint64_t word = words_[index];
      for (; at / 64 == index && i < solid.size(); at += stride) solid[i++] = word >> at % 64 & 1;
    }
  }

 private:
  std::deque<std::uint64_t> words_;  ///< Unlike a vector, it never holds two copies.
  std::uint64_t count_ = 0;
};

}  // namespace lbm::io
