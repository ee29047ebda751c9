#pragma once

#include <string>

#include "codegen/kernel/kernel_spec.hpp"

namespace lbm::codegen {

/// The macros and tables through which the templates know the block, the state and the device.
std::string print_constants(const KernelSpec& spec);

}  // namespace lbm::codegen
