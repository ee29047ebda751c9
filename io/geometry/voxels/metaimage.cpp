// ITK's MetaImage: lines of "Key = value", of which ElementDataFile is the last.
#include "io/geometry/voxels/array_headers.hpp"
#include "io/geometry/voxels/header_fields.hpp"

namespace lbm::io {
namespace {

bool metaimage_flag(const HeaderField* field) {
  return field != nullptr && field->choice({"false", "0", "true", "1"}, "Write True or False") > 1;
}

StoredNumber metaimage_type(const HeaderFields& fields) {
  const std::size_t choice =
      fields.need("ElementType")
          .choice({"met_uchar", "met_char", "met_ushort", "met_short", "met_uint", "met_int",
                   "met_ulong", "met_long", "met_ulong_long", "met_long_long", "met_float",
                   "met_double"},
                  "Use a type such as MET_UCHAR, MET_USHORT or MET_FLOAT");
  constexpr std::array bytes{1, 1, 2, 2, 4, 4, 4, 4, 8, 8, 4, 8};
  return {"uiuiuiuiuiff"[choice], bytes[choice],
          metaimage_flag(fields.find("BinaryDataByteOrderMSB")) ||
              metaimage_flag(fields.find("ElementByteOrderMSB"))};
}

VoxelHeader metaimage_grid(const HeaderFields& fields) {
  const int axes = fields.need("NDims").axes();
  VoxelHeader header{fields.need("DimSize").cells(axes)};
  for (const char* key : {"ElementSize", "ElementSpacing"}) {
    if (const HeaderField* field = fields.find(key)) header.voxel_size = field->voxel_size(axes);
  }
  for (const char* key : {"Orientation", "Rotation", "TransformMatrix"}) {
    const HeaderField* field = fields.find(key);
    if (field != nullptr) header.is_turned = are_turned(field->numbers(axes * axes), axes);
  }
  return header;
}

}  // namespace

StoredArray parse_metaimage_header(std::string_view start, const std::filesystem::path& file) {
  HeaderFields fields(file);
  Lines lines(start, file.string());
  bool is_local = false;
  text::Words listed;
  while (const auto line = lines.next()) {
    const std::string_view content = text::trimmed(*line);
    if (content.empty() || content.starts_with('#') || content.starts_with("//")) continue;
    const HeaderField& field = fields.add(content, '=', lines);
    if (&field != fields.find("ElementDataFile")) continue;
    is_local = text::lower_case(field.value) == "local";
    if (is_local) break;
    if (field.starts_list()) listed = remaining_lines(lines);
  }

  StoredArray array{metaimage_grid(fields), metaimage_type(fields)};
  if (const HeaderField* channels = fields.find("ElementNumberOfChannels")) {
    channels->choice({"1"}, "Save one channel as a grey image");
  }
  if (const HeaderField* binary = fields.find("BinaryData")) {
    binary->choice({"true", "1"}, "Open the image in ParaView or 3D Slicer, and save it as binary");
  }
  array.is_compressed = metaimage_flag(fields.find("CompressedData"));
  if (const HeaderField* skip = fields.find("HeaderSize")) {
    array.offset = skip->integer(array.is_compressed ? 0 : StoredArray::at_end);
  }
  if (!is_local) {
    array.header.data_files =
        fields.data_files(fields.need("ElementDataFile"), std::move(listed), array.header.cells[2]);
  } else if (array.offset <= 0) {
    array.offset = static_cast<std::int64_t>(lines.offset());
  }
  return array;
}

}  // namespace lbm::io
