#include <fmt/format.h>

#include "io/output/field_file.hpp"
#include "io/output/files.hpp"
#include "io/output/text.hpp"

namespace lbm::io {
namespace {

template <typename Triple>
std::string slowest_first(const Triple& values) {
  return fmt::format("{} {} {}", values[2], values[1], values[0]);
}

std::string xdmf_attribute(const Field& field, const comm::Index3& points,
                           const std::string& source) {
  const bool scalar = field.components == 1;
  return fmt::format(
      R"(        <Attribute Name="{}" AttributeType="{}" Center="Node">
          <DataItem Format="HDF" NumberType="{}" Precision="{}" Dimensions="{}{}">{}:/{}</DataItem>
        </Attribute>
)",
      escape_xml(field.name),
      scalar                  ? "Scalar"
      : field.components == 3 ? "Vector"
                              : "Tensor6",
      field.type ? "Float" : "UChar", field.type ? size_of(*field.type) : 1, slowest_first(points),
      scalar ? "" : fmt::format(" {}", field.components), escape_xml(source),
      safe_file_name(field.name));
}

/// A 2D grid is a 3D one of a single layer: ParaView puts a 2DCoRectMesh in the wrong plane.
std::string xdmf_grid(const FieldFile& content, const std::string& source) {
  std::string text = fmt::format(R"(      <Grid Name="flow" GridType="Uniform">
        <Time Value="{}"/>
        <Topology TopologyType="3DCoRectMesh" Dimensions="{}"/>
        <Geometry GeometryType="ORIGIN_DXDYDZ">
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
          <DataItem Format="XML" NumberType="Float" Precision="8" Dimensions="3">{}</DataItem>
        </Geometry>
)",
                                 content.time, slowest_first(content.points),
                                 slowest_first(content.origin), slowest_first(content.spacing));
  for (const Field& field : content.fields) text += xdmf_attribute(field, content.points, source);
  return text + "      </Grid>\n";
}

}  // namespace

void write_xdmf(const std::filesystem::path& file, const std::vector<FieldFile>& series) {
  std::string text = R"(<?xml version="1.0" encoding="UTF-8"?>
<Xdmf Version="2.0">
  <Domain>
    <Grid Name="series" GridType="Collection" CollectionType="Temporal">
)";
  for (const FieldFile& content : series) {
    text += xdmf_grid(content, content.file.lexically_relative(file.parent_path()).string());
  }
  replace_file(file, text + "    </Grid>\n  </Domain>\n</Xdmf>\n");
}

}  // namespace lbm::io
