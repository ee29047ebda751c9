#pragma once

#include <functional>

#include "codegen/expression/instructions.hpp"

namespace lbm::codegen {

/// The same code for the case that some inputs are zero. What remains is rounded as it was, so each
/// finite result keeps its bits, but for the sign of a zero.
Instructions with_zero_inputs(const Instructions& code,
                              const std::function<bool(const std::string&)>& is_zero);

}  // namespace lbm::codegen
