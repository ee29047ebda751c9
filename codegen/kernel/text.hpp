#pragma once

#include <map>
#include <string>
#include <string_view>

namespace lbm::codegen {

using Placeholders = std::map<std::string, std::string>;

/// The file codegen/templates/NAME.cl with each ${key} replaced.
std::string fill_template(std::string_view name, const Placeholders& placeholders);

}  // namespace lbm::codegen
