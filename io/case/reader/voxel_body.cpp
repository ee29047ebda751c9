#include "io/case/reader/voxel_body.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "comm/failure.hpp"
#include "io/case/reader/read_case.hpp"
#include "io/case/reader/sections.hpp"
#include "io/geometry/voxels/voxel_image.hpp"

namespace lbm::io::sections {
namespace {

void read_solid_values(const Entry& solid, VoxelFile& voxels) {
  solid.allow({"values", "min", "max"});
  solid.one_of({"values", "min"});
  if (!solid.one_of({"values", "max"}) && !solid.find("min")) {
    solid.fail("does not say which voxels are solid; give values: [...], or min and max");
  }
  if (const auto values = solid.find("values")) {
    if (values->node().uneven_commas) {
      values->fail(
          "the spacing suggests a decimal comma; use points, and a space after every comma");
    }
    for (const Entry& item : values->items()) voxels.solid_values.push_back(item.number());
    if (voxels.solid_values.empty()) values->fail("is empty; list the values that are solid");
    return;
  }
  constexpr double endless = std::numeric_limits<double>::infinity();
  const auto min = solid.find("min");
  const auto max = solid.find("max");
  voxels.solid_min = min ? min->number() : -endless;
  voxels.solid_max = max ? max->number() : endless;
  if (voxels.solid_max < voxels.solid_min) solid.fail("max is below min; swap them");
}

void read_raw_layout(const Entry& body, const Entry& cells, VoxelFile& voxels) {
  double total = 1;
  int axis = 0;
  for (const Entry& count : cells.components()) {
    voxels.cells[axis] = count.integer(1, most_cells_per_axis);
    total *= static_cast<double>(voxels.cells[axis++]);
  }
  if (total > 0x1p48) cells.fail("over the limit of 2^48 voxels; check the counts");
  const Words types{"uint8", "int8",   "uint16", "int16",   "uint32",
                    "int32", "uint64", "int64",  "float32", "float64"};
  voxels.dtype = types[body.need("dtype", "give a voxel's type, such as uint8").choice(types)];
}

/// Reads the header of a file that describes itself, or else the keys that describe it.
std::optional<VoxelHeader> read_voxel_layout(const Entry& body, const Entry& file,
                                             VoxelFile& voxels) {
  if (std::error_code error; is_directory(voxels.file, error)) {
    for (const char* key : {"dataset", "cells"}) body.refuse(key, "slices know their size");
  }
  if (const auto layout = body.one_of({"dataset", "cells"})) {
    if (layout->key() == "dataset") {
      voxels.dataset = layout->word();
      body.refuse("dtype", "an HDF5 dataset knows its type");
    } else {
      read_raw_layout(body, *layout, voxels);
    }
    return std::nullopt;
  }
  VoxelHeader header;
  try {
    header = open_voxel_image(voxels)->header();
  } catch (const InputError& error) {
    file.fail(error.what());
  }
  body.refuse("dtype", "the image knows its type");
  if (!header.data_files.empty()) body.reading().data_files[file.path()] = header.data_files;
  return header;
}

VoxelHeader read_voxel_array(const Entry& body, const Entry& name, VoxelFile& voxels) {
  Words names;
  for (const auto& given : body.reading().arrays) names.push_back(given.first);
  if (names.empty()) name.fail("no arrays were given; pass arrays={...} from Python, or use file");
  voxels.array = body.reading().arrays.at(names[name.choice(names)]);
  voxels.file = "the array " + name.word();
  name.node().meaning = content_hash(*voxels.array);
  for (const char* key : {"dataset", "cells", "dtype"})
    body.refuse(key, "an array knows its layout");
  // So a mask of booleans needs no more.
  const bool is_mask =
      voxels.array->type == StoredNumber{} &&
      voxels.array->values.find_first_not_of(std::string{'\0', '\1'}) == std::string::npos;
  if (is_mask && !body.find("solid")) body.section("solid").get("values", Words{"1"});
  return {voxels.array->cells};
}

Vector3 read_voxel_spacing(const Entry& spacing) {
  const std::vector<Entry> sides = spacing.is_list() ? spacing.components() : std::vector{spacing};
  Vector3 result{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    result[axis] = sides[axis < sides.size() ? axis : 0].positive();
  }
  return result;
}

/// As a case would give it.
std::string spacing_text(const Vector3& spacing, double factor, int dimensions, int digits) {
  Words sides(dimensions);
  for (int axis = 0; axis < dimensions; ++axis) {
    sides[axis] = fmt::format("{:.{}g}", spacing[axis] * factor, digits);
  }
  const bool are_equal = std::ranges::count(sides, sides[0]) == dimensions;
  return are_equal ? sides[0] : "[" + text::joined(sides, ", ") + "]";
}

/// A header's lengths have a unit of their own, often unnamed, so only their proportions are used.
void check_voxel_proportions(const Entry& body, const VoxelHeader& header, int dimensions) {
  const auto spacing = body.find("spacing");
  if (!header.has_uneven_voxels(dimensions) || (spacing && spacing->is_list())) return;
  (spacing ? *spacing : body)
      .fail(fmt::format("the image says that its voxels are not cubes; give spacing: {}, converted "
                        "to the case's unit of length, or equal values to treat them as cubes",
                        spacing_text(*header.voxel_size, 1, dimensions, 6)));
}

/// A voxel is a cell unless the case says otherwise, so an image shrinks or grows with the cells.
/// One that fits the domain along some axis, as with room for an inlet, is taken to be meant so.
void check_coverage(const Entry& body, const VoxelFile& voxels,
                    const std::optional<VoxelHeader>& header, const Domain& domain, bool has_origin,
                    bool has_spacing) {
  if (has_origin && has_spacing) return;
  comm::Index3 extent = header ? header->cells : voxels.cells;
  try {
    if (!voxels.dataset.empty()) extent = open_voxel_image(voxels)->header().cells;
  } catch (const InputError&) {
    return;  // The voxeliser refuses the file, and gives the reason.
  }
  const auto fits = [&](int axis, int along) {
    return std::abs(static_cast<double>(extent[axis]) * voxels.spacing[along] -
                    domain.size[along]) < domain.spacing / 2;
  };
  if (const int last = domain.dimensions - 1; !fits(0, 0) && fits(0, last) && fits(last, 0)) {
    body.reading().warnings.push_back(
        body.place() +
        ": the image would fit the domain if its axes were reversed. Its last index is x, so "
        "transpose "
        "it. If this is meant, give both its origin and its spacing.");
    return;
  }
  const auto is_near = [](double a, double b) { return std::abs(a - b) <= 0.01 * b; };
  std::vector<double> sizes;
  std::vector<double> shares;  // Of the domain, along the axes on which both start together.
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    sizes.push_back(static_cast<double>(extent[axis]) * voxels.spacing[axis]);
    if (std::abs(sizes.back() - domain.size[axis]) < domain.spacing / 2) return;
    if (voxels.origin[axis] == domain.origin[axis]) {
      shares.push_back(sizes.back() / domain.size[axis]);
    }
  }
  std::ranges::sort(shares);
  const auto alike = std::ranges::adjacent_find(shares, is_near);
  const bool is_scaled = alike != shares.end() && (*alike < 1 || !has_spacing);
  const bool is_in_corner = !has_origin && !has_spacing && shares.back() < 1;
  if (!is_scaled && !is_in_corner) return;
  const double share = is_scaled ? *alike : shares.back();
  body.reading().warnings.push_back(fmt::format(
      "{}: the image does not cover the domain exactly: its {} voxels span {:g}, and the domain "
      "spans {:g}, so {}. To fit it to the domain, give it spacing: {}. If this is meant, give "
      "both its origin and its spacing.",
      body.place(), fmt::join(extent.begin(), extent.begin() + domain.dimensions, " x "),
      fmt::join(sizes, " x "),
      fmt::join(domain.size.begin(), domain.size.begin() + domain.dimensions, " x "),
      share < 1 ? "the rest is left without it" : "only a corner of it is used",
      spacing_text(voxels.spacing, 1 / share, domain.dimensions, 10)));
}

}  // namespace

VoxelFile read_voxel_file(const Entry& body, const Domain& domain) {
  VoxelFile voxels;
  std::optional<VoxelHeader> header;
  if (const auto source = body.one_of({"file", "array"}); source && source->key() == "array") {
    header = read_voxel_array(body, *source, voxels);
  } else {
    const Entry file = body.need("file", "name an image, or a folder of its slices");
    voxels.file = file.input_file(/*may_be_folder=*/true);
    header = read_voxel_layout(body, file, voxels);
  }
  read_solid_values(body.need("solid", "give {values: [...]} or {min: ..., max: ...}"), voxels);
  const bool has_origin = body.find("origin").has_value();
  const bool has_spacing = body.find("spacing").has_value();
  if (header) check_voxel_proportions(body, *header, domain.dimensions);
  if (header && header->is_turned && !has_origin) {
    body.reading().warnings.push_back(
        body.place() +
        ": the image's header turns or mirrors its axes, but they are laid along x, y and z in the "
        "order in which they are stored. If this is meant, give its origin.");
  }
  voxels.origin = body.get_vector("origin", domain.origin).vector();
  voxels.spacing = read_voxel_spacing(body.get("spacing", domain.spacing));
  if (header && header->contradicts(voxels.spacing, domain.dimensions)) {
    body.reading().warnings.push_back(fmt::format(
        "{}: the image says that its voxels are in proportion to {}. Check that spacing is in the "
        "order x, y, z.",
        body.place(), spacing_text(*header->voxel_size, 1, domain.dimensions, 6)));
  }
  check_coverage(body, voxels, header, domain, has_origin, has_spacing);
  return voxels;
}

}  // namespace lbm::io::sections
