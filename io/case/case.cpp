#include "io/case/case.hpp"

namespace lbm::io {

std::string Case::place_of(const std::string& key) const {
  for (std::string path = key; !path.empty();) {
    if (const auto found = places.find(path); found != places.end()) {
      return found->second + ": " + key;
    }
    const std::size_t dot = path.rfind('.');
    path.resize(dot == std::string::npos ? 0 : dot);
  }
  return file.string() + ": " + key;
}

}  // namespace lbm::io
