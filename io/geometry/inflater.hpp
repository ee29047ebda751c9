#pragma once

#include <zlib.h>

#include <filesystem>
#include <istream>
#include <span>
#include <string_view>
#include <vector>

namespace lbm::io {

/// Deflate cannot pack more bytes than this into one.
constexpr double most_deflate_ratio = 1032;

constexpr bool is_gzip(std::string_view start) { return start.starts_with("\x1F\x8B\x08"); }

/// Unpacks gzip or zlib data from where a stream stands.
class Inflater {
 public:
  /// `file` names the stream in complaints.
  Inflater(std::istream& packed, std::filesystem::path file);
  ~Inflater() { inflateEnd(&state_); }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;

  /// Returns the count, which falls short only at the end, once the checksum has passed.
  std::size_t read(std::span<char> bytes);

 private:
  bool has_input();

  std::istream& packed_;
  std::filesystem::path file_;
  std::vector<char> input_ = std::vector<char>(1 << 16);
  z_stream state_{};
  bool has_ended_ = false;
};

}  // namespace lbm::io
