#include "codegen/kernel/parcels.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace lbm::codegen {

Placeholders parcel_statements(const KernelSpec& spec) {
  const StateFormat& format = spec.format;
  const int moments = format.has_moments() ? format.flow_components : 0;
  std::string loads;
  std::string stores;
  for (int first = 0, size = 1; first < format.size(); first += size) {
    size = first < moments ? std::min(spec.parcel, moments - first) : 1;
    if (size == 1) {
      if (first < moments)
        loads += fmt::format("  bits[{0}] = *(const global Fetched*)SOURCE_AT({0}, n);\n", first);
      stores += fmt::format(
          "  STORE((global storedv*)TARGET_AT({0}, n), encode_v(out[{0}], {0}, noise));\n", first);
      continue;
    }
    const int words = size * spec.shape.cells_per_item * stored_bytes(format.precision) / 4;
    const std::string bits = words == 1 ? "uint" : fmt::format("uint{}", words);
    loads += fmt::format(
        "  const union {{ {1} all; Fetched part[{2}]; }} parcel{0} = {{((const global "
        "{1}*)SOURCE_ARRAY({0}))[n >> LANE_BITS]}};\n",
        first, bits, size);
    stores +=
        fmt::format("  union {{ {1} all; storedv part[{2}]; }} parcel{0};\n", first, bits, size);
    for (int part = 0; part < size; ++part) {
      loads += fmt::format("  bits[{2}] = parcel{0}.part[{1}];\n", first, part, first + part);
      stores += fmt::format("  parcel{0}.part[{1}] = encode_v(out[{2}], {2}, noise);\n", first,
                            part, first + part);
    }
    stores += fmt::format("  ((global {1}*)TARGET_ARRAY({0}))[n >> LANE_BITS] = parcel{0}.all;\n",
                          first, bits);
  }
  return {{"load_parcels", loads}, {"store_parcels", stores}};
}

}  // namespace lbm::codegen
