// Teem's NRRD: lines of "field: value" up to an empty one, after which the voxels may follow.
#include <algorithm>
#include <cmath>

#include "io/geometry/input_file.hpp"
#include "io/geometry/voxels/array_headers.hpp"
#include "io/geometry/voxels/header_fields.hpp"

namespace lbm::io {
namespace {

StoredNumber nrrd_type(const HeaderFields& fields) {
  // Besides names such as uint16 and uint16_t.
  static const std::vector<std::pair<StoredNumber, std::string_view>> spellings{
      {{'u', 1}, "uchar,unsigned char"},
      {{'i', 1}, "signed char"},
      {{'u', 2}, "ushort,unsigned short,unsigned short int"},
      {{'i', 2}, "short,short int,signed short,signed short int"},
      {{'u', 4}, "uint,unsigned int"},
      {{'i', 4}, "int,signed int"},
      {{'u', 8}, "ulonglong,unsigned long long,unsigned long long int"},
      {{'i', 8}, "longlong,long long,long long int,signed long long,signed long long int"},
      {{'f', 4}, "float"},
      {{'f', 8}, "double"}};
  const HeaderField& field = fields.need("type");
  const std::string given = text::lower_case(field.value);
  for (auto [type, names] : spellings) {
    if (given != type.name() && given != type.name() + "_t" &&
        std::ranges::count(words_in(names, ","), given) == 0) {
      continue;
    }
    type.is_big_endian = type.bytes > 1 && fields.need("endian").choice({"little", "big"},
                                                                        "Write little or big") == 1;
    return type;
  }
  field.fail("cannot be read. Use a type such as uint8, int16 or float");
}

VoxelHeader nrrd_grid(const HeaderFields& fields) {
  const int axes = fields.need("dimension").axes();
  VoxelHeader header{fields.need("sizes").cells(axes)};
  if (const HeaderField* kinds = fields.find("kinds")) {
    for (const std::string_view kind : words_in(kinds->value)) {
      if (text::is_among(text::lower_case(kind), {"domain", "space", "???", "none"})) continue;
      kinds->fail(
          "has an axis that is not one of space. Save one channel or layer as a grey image");
    }
  }
  if (const HeaderField* spacings = fields.find("spacings")) {
    header.voxel_size = spacings->voxel_size(axes);
  }
  if (const HeaderField* directions = fields.find("space directions")) {
    // A slice may lie in a space of three dimensions.
    const int length = axes == 3 || std::ranges::count(directions->value, ',') > 2 ? 3 : 2;
    const std::vector<double> vectors = directions->numbers(axes * length);
    Vector3 size{};
    for (int axis = 0; axis < 3; ++axis) {
      const double* vector = &vectors[axis < axes ? axis * length : 0];
      size[axis] = std::hypot(vector[0], vector[1], length == 3 ? vector[2] : 0);
    }
    if (std::isnormal(size[0] * size[1] * size[2])) header.voxel_size = size;
    header.is_turned = are_turned(vectors, axes);
  }
  return header;
}

}  // namespace

StoredArray parse_nrrd_header(std::string_view start, const std::filesystem::path& file) {
  Lines lines(start, file.string());
  if (!lines.next().value_or("").starts_with("NRRD000")) {
    refuse_file(file, "an NRRD file starts with a line such as NRRD0004. Save the image again");
  }
  HeaderFields fields(file);
  text::Words listed;
  while (const auto line = lines.next()) {
    const std::string_view content = text::trimmed(*line);
    if (content.empty()) {
      // Where the voxels are in another file, an empty line ends nothing.
      if (fields.find("data file") != nullptr || file.extension() == ".nhdr") continue;
      break;
    }
    const bool is_users_pair = content.find(":=") < content.find(": ");
    if (content.starts_with('#') || is_users_pair) continue;
    const HeaderField& field = fields.add(content, ':', lines);
    if (&field == fields.find("data file") && field.starts_list()) listed = remaining_lines(lines);
  }

  StoredArray array{nrrd_grid(fields), nrrd_type(fields)};
  const std::string convert = "Convert it: teem-unu save -f nrrd -e gzip -i FILE -o NEW.nrrd";
  array.is_compressed = fields.need("encoding").choice({"raw", "gzip", "gz"}, convert) > 0;
  if (const HeaderField* skip = fields.find("line skip")) skip->choice({"0"}, convert);
  if (const HeaderField* data = fields.find("data file")) {
    array.header.data_files = fields.data_files(*data, std::move(listed), array.header.cells[2]);
  } else {
    array.offset = static_cast<std::int64_t>(lines.offset());
  }
  if (const HeaderField* skip = fields.find("byte skip")) {
    const std::int64_t bytes =
        std::min<std::int64_t>(skip->integer(StoredArray::at_end), 1LL << 60);
    if (!array.is_compressed) {
      // Counted from the end, the voxels of a truncated file would start within its header.
      array.offset = bytes >= 0 ? array.offset + bytes : array.offset > 0 ? array.offset : bytes;
    } else if (bytes >= 0) {
      array.unpacked_offset = bytes;
    } else {
      skip->fail("cannot be used with gzip. " + convert);
    }
  }
  return array;
}

}  // namespace lbm::io
