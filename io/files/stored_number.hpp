#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <string>

namespace lbm::io {

/// How a file holds a number.
struct StoredNumber {
  char kind = 'u';  ///< As in NumPy: u, i or f.
  int bytes = 1;
  bool is_big_endian = false;

  bool is_readable() const {
    return bytes == 4 || bytes == 8 || (kind != 'f' && (bytes == 1 || bytes == 2));
  }

  /// Such as uint16.
  std::string name() const {
    return (kind == 'f' ? "float" : kind == 'i' ? "int" : "uint") + std::to_string(8 * bytes);
  }

  /// Calls visit with a zero of the C++ type that matches.
  template <typename Visit>
  auto with_type(Visit&& visit) const {
    if (kind == 'f') return bytes == 4 ? visit(float{}) : visit(double{});
    if (bytes == 1) return kind == 'i' ? visit(std::int8_t{}) : visit(std::uint8_t{});
    if (bytes == 2) return kind == 'i' ? visit(std::int16_t{}) : visit(std::uint16_t{});
    if (bytes == 4) return kind == 'i' ? visit(std::int32_t{}) : visit(std::uint32_t{});
    return kind == 'i' ? visit(std::int64_t{}) : visit(std::uint64_t{});
  }

  template <typename Number>
  Number load(const char* stored) const {
    static_assert(std::endian::native == std::endian::little);
    std::array<char, sizeof(Number)> copy;
    std::memcpy(copy.data(), stored, copy.size());
    if (is_big_endian) std::reverse(copy.begin(), copy.end());
    return std::bit_cast<Number>(copy);
  }

  friend bool operator==(const StoredNumber&, const StoredNumber&) = default;
};

}  // namespace lbm::io
