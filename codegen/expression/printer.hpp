#pragma once

#include <string>
#include <string_view>

#include "codegen/expression/instructions.hpp"

namespace lbm::codegen {

/// The shortest OpenCL C literal that gives the nearest float, or the double itself.
std::string literal(double number, bool is_double);

/// The statements of a function's body. `type` is that of its values: `real` or a vector of them.
std::string print(const Instructions& instructions, std::string_view type, bool is_double);

}  // namespace lbm::codegen
