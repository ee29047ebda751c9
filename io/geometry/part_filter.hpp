#pragma once

#include <set>
#include <string>
#include <string_view>

namespace lbm::io {

/// Lets a reader keep one named solid or group of a mesh's file.
struct PartFilter {
  std::string wanted;
  std::set<std::string> seen;

  bool admits(std::string_view name) {
    if (!name.empty()) seen.emplace(name);
    return name == wanted;
  }
};

}  // namespace lbm::io
