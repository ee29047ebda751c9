#include "io/geometry/voxels/tiff_writer.hpp"

#include <tiffio.h>

#include <cerrno>
#include <memory>
#include <vector>

#include "io/files/bits.hpp"
#include "io/files/files.hpp"

namespace lbm::io {
namespace {

/// The system's error says more.
int silence_tiff(TIFF*, void*, const char*, const char*, va_list) { return 1; }

bool write_binary_page(TIFF* tiff, const comm::Index3& cells, std::int64_t z,
                       const FillRow& fill_row) {
  TIFFSetField(tiff, TIFFTAG_IMAGEWIDTH, static_cast<std::uint32_t>(cells[0]));
  TIFFSetField(tiff, TIFFTAG_IMAGELENGTH, static_cast<std::uint32_t>(cells[1]));
  TIFFSetField(tiff, TIFFTAG_BITSPERSAMPLE, 1);
  TIFFSetField(tiff, TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK);
  TIFFSetField(tiff, TIFFTAG_COMPRESSION, COMPRESSION_PACKBITS);
  TIFFSetField(tiff, TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
  std::vector<std::uint8_t> row(cells[0]);
  for (std::int64_t y = 0; y < cells[1]; ++y) {
    fill_row(y, z, row);
    if (TIFFWriteScanline(tiff, packed_bits(row).data(), y, 0) < 0) return false;
  }
  return TIFFWriteDirectory(tiff) != 0;
}

}  // namespace

void write_binary_tiff(const std::filesystem::path& file, const comm::Index3& cells,
                       const FillRow& fill_row) {
  const std::unique_ptr<TIFFOpenOptions, void (*)(TIFFOpenOptions*)> options(TIFFOpenOptionsAlloc(),
                                                                             TIFFOpenOptionsFree);
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), silence_tiff, nullptr);
  const char* mode = comm::product(cells) / 8 < std::int64_t{1} << 31 ? "w" : "w8";
  std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(
      TIFFOpenExt(partial_name(file).c_str(), mode, options.get()), TIFFClose);
  if (!tiff) fail_to_write(file, errno);
  for (std::int64_t z = 0; z < cells[2]; ++z) {
    if (!write_binary_page(tiff.get(), cells, z, fill_row)) fail_to_write(file, errno);
  }
  tiff.reset();
  publish(file);
}

}  // namespace lbm::io
