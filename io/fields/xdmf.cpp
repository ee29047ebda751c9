#include "io/fields/xdmf.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <utility>

#include "io/files/files.hpp"
#include "io/files/text.hpp"

namespace lbm::io {
namespace {

template <typename Triple>
std::string slowest_first(const Triple& values) {
  return fmt::format("{} {} {}", values[2], values[1], values[0]);
}

std::string xdmf_attribute(const Field& field, const FieldFile& content,
                           const std::string& source) {
  const bool scalar = field.components == 1;
  return fmt::format(
      R"(        <Attribute Name="{}" AttributeType="{}" Center="{}">
          <DataItem Format="HDF" NumberType="{}" Precision="{}" Dimensions="{}{}">{}:/{}</DataItem>
        </Attribute>
)",
      escape_xml(field.name),
      scalar                  ? "Scalar"
      : field.components == 3 ? "Vector"
                              : "Tensor6",
      content.mesh ? "Cell" : "Node", field.type ? "Float" : "UChar", field.value_bytes(),
      content.mesh ? std::to_string(content.mesh->cells) : slowest_first(content.points),
      scalar ? "" : fmt::format(" {}", field.components), escape_xml(source),
      safe_file_name(field.name));
}

/// A 2D grid is a 3D one of a single layer: ParaView puts a 2DCoRectMesh in the wrong plane.
std::string xdmf_regular_grid(const FieldFile& content) {
  return fmt::format(R"(        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
        </Geometry>
)",
                     slowest_first(content.points), slowest_first(content.origin),
                     slowest_first(content.spacing));
}

std::string xdmf_mesh(const CellMesh& mesh, const std::filesystem::path& source) {
  const std::map<std::int64_t, const char*> shapes{
      {2, "Polyline"}, {3, "Triangle"}, {4, "Quadrilateral"}, {8, "Hexahedron"}};
  const bool is_surface = mesh.corners < 4;
  const std::string file = escape_xml((source.parent_path() / mesh.file).string());
  const std::string text = fmt::format(
      R"(        <Topology TopologyType="{0}" NumberOfElements="{1}" NodesPerElement="{2}">
          <DataItem Format="HDF" NumberType="Int" Precision="8" Dimensions="{1} {2}">{4}:/{5}</DataItem>
        </Topology>
        <Geometry GeometryType="XYZ">
          <DataItem Format="HDF" NumberType="Float" Precision="8" Dimensions="{3} 3">{4}:/points</DataItem>
        </Geometry>
)",
      shapes.at(mesh.corners), mesh.cells, mesh.corners, mesh.points, file,
      is_surface ? "triangles" : "corners");
  return text +
         (is_surface
              ? ""
              : fmt::format(
                    R"(        <Attribute Name="grid_level" AttributeType="Scalar" Center="Cell">
          <DataItem Format="HDF" NumberType="UChar" Precision="1" Dimensions="{}">{}:/level</DataItem>
        </Attribute>
)",
                    mesh.cells, file));
}

std::string xdmf_grid(const FieldFile& content, const std::filesystem::path& index) {
  const std::string source = content.file.lexically_relative(index.parent_path()).string();
  std::string text = fmt::format(R"(      <Grid Name="flow" GridType="Uniform">
        <Time Value="{}"/>
)",
                                 content.time);
  text += content.mesh ? xdmf_mesh(*content.mesh, source) : xdmf_regular_grid(content);
  for (const Field& field : content.fields) text += xdmf_attribute(field, content, source);
  return text + "      </Grid>\n";
}

const std::string xdmf_closing = "    </Grid>\n  </Domain>\n</Xdmf>\n";

std::string unclosed_xdmf(const std::filesystem::path& file, const std::vector<FieldFile>& series) {
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="series" GridType="Collection" CollectionType="Temporal">
)";
  for (const FieldFile& content : series) text += xdmf_grid(content, file);
  return text;
}

}  // namespace

void write_xdmf(const std::filesystem::path& file, const std::vector<FieldFile>& series) {
  replace_file(file, unclosed_xdmf(file, series) + xdmf_closing);
}

GrowingXdmf::GrowingXdmf(std::filesystem::path file, const std::vector<FieldFile>& earlier)
    : file_(std::move(file)), text_(unclosed_xdmf(file_, earlier)) {}

GrowingXdmf::~GrowingXdmf() { ::unlink(partial_name(file_).c_str()); }

void GrowingXdmf::add(const FieldFile& content) {
  text_ += xdmf_grid(content, file_);
  const std::filesystem::path spare = partial_name(file_);
  // A spare that is missing, or not as we left it, is written whole.
  std::error_code ignored;
  if (std::filesystem::file_size(spare, ignored) != spare_bytes_ + xdmf_closing.size())
    spare_bytes_ = 0;
  {
    const Descriptor descriptor(spare, O_WRONLY | O_CREAT | O_APPEND);
    if (::ftruncate(descriptor.number(), static_cast<off_t>(spare_bytes_)) != 0)
      fail_to_write(spare, errno);
    descriptor.write(text_.substr(spare_bytes_) + xdmf_closing);
    descriptor.sync();
  }
  const std::filesystem::path outgoing = spare.string() + ".old";
  if (published_bytes_ > 0) std::filesystem::create_hard_link(file_, outgoing, ignored);
  publish(file_);
  std::filesystem::rename(outgoing, spare, ignored);
  spare_bytes_ = std::exchange(published_bytes_, text_.size());
}

}  // namespace lbm::io
