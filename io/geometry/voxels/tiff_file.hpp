#pragma once

#include <tiffio.h>

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <string>

#include "io/files/stored_number.hpp"

namespace lbm::io {

struct TiffPage {
  std::uint64_t offset = 0;  ///< Of its directory.
  std::uint32_t width = 0;
  std::uint32_t height = 0;
  std::uint16_t bits = 0;
  std::uint16_t samples = 1;  ///< For each pixel.
  bool is_rgb = false;
  StoredNumber type;  ///< Of the rows that are read, where fewer than 8 bits take a byte.
};

/// An open TIFF file at one of its pages. Every complaint is an InputError.
class TiffFile {
 public:
  explicit TiffFile(const std::filesystem::path& file);
  TiffFile(const TiffFile&) = delete;
  TiffFile& operator=(const TiffFile&) = delete;

  /// False after the last page.
  bool turn_page();
  void go_to(const TiffPage& page);

  bool is_thumbnail() const;

  /// Refuses a page that is no grey image, or whose pixels the file cannot hold.
  TiffPage page() const;

  /// Calls visit with the values of each row, from the first.
  void read_rows(const TiffPage& page, const std::function<void(const char*)>& visit) const;

  /// A tag's value, or its default.
  template <typename Value>
  Value tag(std::uint32_t number) const {
    Value value{};
    TIFFGetFieldDefaulted(handle_.get(), number, &value);
    return value;
  }

  bool is_big_endian() const { return TIFFIsBigEndian(handle_.get()) != 0; }
  std::uint64_t first_strip() const { return TIFFGetStrileOffset(handle_.get(), 0); }

 private:
  void check_storage(const TiffPage& page) const;
  void check_last_link() const;
  [[noreturn]] void fail() const;

  std::filesystem::path file_;
  std::int64_t size_;
  std::string error_;  ///< The first that libtiff gave.
  std::unique_ptr<TIFF, void (*)(TIFF*)> handle_{nullptr, TIFFClose};
};

}  // namespace lbm::io
