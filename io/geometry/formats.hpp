#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace lbm::io {

/// A kind of file that people give as a mesh or an image, whether or not it can be read.
struct FileFormat {
  enum class Id { stl, obj, ply, tiff, npy, metaimage, nrrd, hdf5, gzip, foreign };

  Id id;
  std::string_view name;        ///< With its article.
  std::string_view remedy;      ///< For where it cannot be used.
  std::string_view extensions;  ///< In lower case, parted by spaces.
  std::string_view magic;
  std::size_t magic_offset = 0;

  /// "this is ...", and the remedy.
  std::string complaint() const;
};

/// By a file's first 512 bytes, or else by its extension. Null if neither is known.
const FileFormat* format_of(std::string_view start, const std::filesystem::path& file);

}  // namespace lbm::io
