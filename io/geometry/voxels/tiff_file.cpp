#include "io/geometry/voxels/tiff_file.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <vector>

#include "io/geometry/formats.hpp"
#include "io/geometry/inflater.hpp"
#include "io/geometry/input_file.hpp"

namespace lbm::io {
namespace {

constexpr const char* grey_tiff_remedy =
    "Open it in Fiji, and save it as an 8- or 16-bit grey TIFF";

int keep_tiff_error(TIFF*, void* kept, const char*, const char* format, va_list arguments) {
  std::array<char, 256> text{};
  std::vsnprintf(text.data(), text.size(), format, arguments);
  if (auto& error = *static_cast<std::string*>(kept); error.empty()) error = text.data();
  return 1;
}

/// Scanners add tags of their own, and each would bring a warning.
int ignore_tiff_warning(TIFF*, void*, const char*, const char*, va_list) { return 1; }

/// The most bytes that one stored byte can stand for.
double most_tiff_ratio(std::uint16_t compression) {
  switch (compression) {
    case COMPRESSION_NONE:
      return 1;
    case COMPRESSION_PACKBITS:
      return 64;
    case COMPRESSION_DEFLATE:
    case COMPRESSION_ADOBE_DEFLATE:
      return most_deflate_ratio;
    case COMPRESSION_LZW:
      return 4096;
    default:
      return 1 << 16;
  }
}

/// Left untouched, so that only what is decoded into it takes memory.
std::unique_ptr<char[]> untouched_bytes(std::size_t count) {
  return std::make_unique_for_overwrite<char[]>(count);
}

/// Writes the first sample of each pixel. False if a pixel has a colour.
bool copy_grey(const TiffPage& page, const char* stored, std::size_t pixels, char* grey) {
  const std::size_t bytes = page.type.bytes;
  if (page.bits < 8) {
    for (std::size_t x = 0, bit = 0; x < pixels; ++x, bit += page.bits) {
      const int byte = static_cast<unsigned char>(stored[bit / 8]);
      grey[x] = static_cast<char>(byte >> (8 - page.bits - bit % 8) & ((1 << page.bits) - 1));
    }
  } else if (page.samples == 1) {
    std::memcpy(grey, stored, pixels * bytes);
  } else {
    for (std::size_t x = 0; x < pixels; ++x, stored += page.samples * bytes) {
      if (page.is_rgb && std::memcmp(stored, stored + bytes, 2 * bytes) != 0) return false;
      std::memcpy(grey + x * bytes, stored, bytes);
    }
  }
  return true;
}

}  // namespace

TiffFile::TiffFile(const std::filesystem::path& file) : file_(file), size_(size_of_file(file)) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep_tiff_error, &error_);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), ignore_tiff_warning, nullptr);
  // Not mapped, so a stack does not count as our memory, and with its strips as they are stored.
  handle_.reset(TIFFOpenExt(file.c_str(), "rmc", options.get()));
  if (handle_) return;
  const FileFormat* format = format_of(start_of_file(file, 512), file);
  if (format != nullptr && format->id != FileFormat::Id::tiff)
    refuse_file(file, format->complaint());
  fail();
}

void TiffFile::fail() const {
  refuse_file(file_, fmt::format("the TIFF file is truncated or damaged{}. Copy or save it again",
                                 error_.empty() ? "" : " (" + error_ + ")"));
}

/// libtiff takes a link to the next page that is cut off for the end of the stack.
void TiffFile::check_last_link() const {
  const bool is_big_tiff = TIFFIsBigTIFF(handle_.get()) != 0;
  const std::uint64_t directory = TIFFCurrentDirOffset(handle_.get());
  std::array<char, 8> bytes{};
  open_input(file_).seekg(static_cast<std::streamoff>(directory)).read(bytes.data(), bytes.size());
  const StoredNumber count{.is_big_endian = is_big_endian()};
  const std::uint64_t length = is_big_tiff ? 16 + 20 * count.load<std::uint64_t>(bytes.data())
                                           : 6 + 12 * count.load<std::uint16_t>(bytes.data());
  if (directory + length > size_) fail();
}

bool TiffFile::turn_page() {
  if (TIFFLastDirectory(handle_.get()) != 0) {
    check_last_link();
    return false;
  }
  if (TIFFReadDirectory(handle_.get()) == 0) fail();
  return true;
}

void TiffFile::go_to(const TiffPage& page) {
  if (TIFFCurrentDirOffset(handle_.get()) == page.offset) return;
  if (TIFFSetSubDirectory(handle_.get(), page.offset) == 0) fail();
}

bool TiffFile::is_thumbnail() const {
  return (tag<std::uint32_t>(TIFFTAG_SUBFILETYPE) & FILETYPE_REDUCEDIMAGE) != 0;
}

TiffPage TiffFile::page() const {
  TiffPage page{TIFFCurrentDirOffset(handle_.get()), tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH),
                tag<std::uint32_t>(TIFFTAG_IMAGELENGTH), tag<std::uint16_t>(TIFFTAG_BITSPERSAMPLE),
                tag<std::uint16_t>(TIFFTAG_SAMPLESPERPIXEL)};
  const auto colours = tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC);
  page.is_rgb = colours == PHOTOMETRIC_RGB;
  const int channels = page.is_rgb ? 3 : 1;
  const bool is_planar = tag<std::uint16_t>(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE;
  // One more channel is taken for opacity.
  if (colours > PHOTOMETRIC_MASK || page.samples < channels || page.samples > channels + 1 ||
      (page.samples > 1 && (is_planar || page.bits < 8))) {
    refuse_file(file_, fmt::format("its pixels have {} channels. {}; with tifffile, write it with "
                                   "photometric='minisblack'",
                                   page.samples, grey_tiff_remedy));
  }
  const auto format = tag<std::uint16_t>(TIFFTAG_SAMPLEFORMAT);
  page.type = {format == SAMPLEFORMAT_IEEEFP ? 'f'
               : format == SAMPLEFORMAT_INT  ? 'i'
                                             : 'u',
               (page.bits + 7) / 8};
  if (format > SAMPLEFORMAT_VOID || !std::has_single_bit(page.bits) || !page.type.is_readable() ||
      (page.bits < 8 && page.type.kind != 'u')) {
    refuse_file(file_, fmt::format("its kind of {}-bit number cannot be read. {}", page.bits,
                                   grey_tiff_remedy));
  }
  if (tag<std::uint32_t>(TIFFTAG_IMAGEDEPTH) > 1) {
    refuse_file(file_, "one page holds a whole volume. Save it with a page for each slice");
  }
  check_storage(page);
  return page;
}

void TiffFile::check_storage(const TiffPage& page) const {
  TIFF* tiff = handle_.get();
  const auto compression = tag<std::uint16_t>(TIFFTAG_COMPRESSION);
  if (TIFFIsCODECConfigured(compression) == 0) {
    refuse_file(file_, fmt::format("libtiff cannot unpack its compression (number {}). {}",
                                   compression, grey_tiff_remedy));
  }
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  const std::uint32_t pieces = is_tiled ? TIFFNumberOfTiles(tiff) : TIFFNumberOfStrips(tiff);
  const double needed =
      is_tiled ? 1.0 * pieces * TIFFTileSize64(tiff) : 1.0 * page.height * TIFFScanlineSize64(tiff);
  if (needed == 0) fail();
  double held = 0;
  for (std::uint32_t piece = 0; piece < pieces; ++piece) {
    const auto bytes = static_cast<double>(TIFFGetStrileByteCount(tiff, piece));
    if (bytes == 0 || bytes + TIFFGetStrileOffset(tiff, piece) > size_) {
      held = 0;
      break;
    }
    held += bytes;
  }
  if (needed > std::min<double>(held, size_) * most_tiff_ratio(compression)) {
    refuse_file(file_, fmt::format("a page promises {} x {} pixels of {} bits, which the file does "
                                   "not hold, so it is truncated or damaged. Copy or save it again",
                                   page.width, page.height, page.bits));
  }
}

void TiffFile::read_rows(const TiffPage& page,
                         const std::function<void(const char*)>& visit) const {
  TIFF* tiff = handle_.get();
  const bool is_tiled = TIFFIsTiled(tiff) != 0;
  // A row of a strip counts as a tile.
  const std::size_t width = is_tiled ? tag<std::uint32_t>(TIFFTAG_TILEWIDTH) : page.width;
  const std::size_t height = is_tiled ? tag<std::uint32_t>(TIFFTAG_TILELENGTH) : 1;
  const std::size_t stored_row = is_tiled ? TIFFTileRowSize64(tiff) : TIFFScanlineSize64(tiff);
  const std::size_t grey_row = std::size_t{page.width} * page.type.bytes;
  const auto tile = untouched_bytes(stored_row * height);
  const auto band = untouched_bytes(grey_row * std::min<std::size_t>(height, page.height));
  for (std::size_t top = 0; top < page.height; top += height) {
    const std::size_t rows = std::min(height, page.height - top);
    for (std::size_t left = 0; left < page.width; left += width) {
      if (is_tiled ? TIFFReadTile(tiff, tile.get(), left, top, 0, 0) < 0
                   : TIFFReadScanline(tiff, tile.get(), top) < 0) {
        fail();
      }
      for (std::size_t y = 0; y < rows; ++y) {
        if (!copy_grey(page, &tile[y * stored_row], std::min(width, page.width - left),
                       &band[y * grey_row + left * page.type.bytes])) {
          refuse_file(file_, fmt::format("it is in colour, so a pixel has no one value. {}",
                                         grey_tiff_remedy));
        }
      }
    }
    for (std::size_t y = 0; y < rows; ++y) visit(&band[y * grey_row]);
  }
}

}  // namespace lbm::io
