#include "codegen/kernel/painting.hpp"

#include <fmt/format.h>

#include "codegen/kernel/text.hpp"

namespace lbm::codegen {

Declarations painting_structs() {
  // A corner's fourth number is the value that colours it.
  return {{"Triangle",
           {{"float4", "a"},
            {"float4", "b"},
            {"float4", "c"},
            {"float4", "normal_a"},
            {"float4", "normal_b"},
            {"float4", "normal_c"}}},
          // Some of the rays that may meet a triangle.
          {"Patch", {{"int2", "low"}, {"int2", "high"}, {"int", "triangle"}}}};
}

Declarations painting_signatures() {
  const Members camera{
      {"int", "count"}, {"global long*", "rays"}, {"int2", "size"}, {"float", "focal"}};
  const Members painting = camera + Members{{"float4", "eye"},
                                            {"float4", "right"},
                                            {"float4", "up"},
                                            {"float4", "forward"},
                                            {"float4", "clip_low"},
                                            {"float4", "clip_high"},
                                            {"const global uchar4*", "palette"},
                                            {"float2", "range"},
                                            {"int", "is_backdrop"}};
  const Members part{{"global float2*", "cells"},
                     {"int4", "cells_low"},
                     {"int4", "cells_extent"},
                     {"int4", "low"},
                     {"int4", "extent"}};
  const Members source{{"const global uchar*", "source"},
                       {"int4", "source_low"},
                       {"int4", "source_extent"},
                       {"int4", "starts"},
                       {"int2", "components"}};
  return {{"draw_triangles", painting + Members{{"const global Triangle*", "triangles"},
                                                {"const global Patch*", "patches"}}},
          {"draw_cubes", painting + part + Members{{"float", "spacing"}, {"float", "level"}}},
          {"place_cells", Members{{"int", "count"}} + part + source},
          {"mark_cells",
           {{"int", "count"},
            {"global float2*", "cells"},
            {"const global uchar*", "marks"},
            {"int", "are_values"}}},
          {"develop", camera + Members{{"global uchar*", "pixels"}}}};
}

std::string painting_program() {
  Placeholders names{{"interface", fmt::format("enum {{ RAYS = {}, PALETTE_SIZE = {} }};\n",
                                               rays_per_pixel, palette_size)}};
  for (const auto& [name, members] : painting_structs())
    names["interface"] += struct_text(name, members);
  for (const auto& [kernel, members] : painting_signatures())
    names[kernel] = parameter_text(members);
  return fill_template("painting", names);
}

}  // namespace lbm::codegen
