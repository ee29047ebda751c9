#pragma once

#include "codegen/kernel/kernel_spec.hpp"
#include "codegen/kernel/text.hpp"

namespace lbm::codegen {

/// The statements that move an item's state, one instruction for each parcel: "load_parcels" for
/// the moments, and "store_parcels" for every component.
Placeholders parcel_statements(const KernelSpec& spec);

}  // namespace lbm::codegen
