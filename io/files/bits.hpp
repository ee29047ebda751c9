#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

namespace lbm::io {

/// Of values that are 0 or 1. The first is the highest bit of the first byte, as in TIFF and
/// numpy.unpackbits.
inline std::vector<std::byte> packed_bits(std::span<const std::uint8_t> values) {
  std::vector<std::byte> bits((values.size() + 7) / 8);
  for (std::size_t i = 0; i < values.size(); ++i)
    bits[i / 8] |= std::byte{values[i]} << (7 - i % 8);
  return bits;
}

}  // namespace lbm::io
