#include "codegen/kernel/text.hpp"

namespace lbm::codegen {

std::string fill_template(std::string_view name, const Placeholders& placeholders) {
  static const std::map<std::string_view, std::string_view> templates{
#include "embedded/templates.inc"
  };
  std::string_view rest = templates.at(name);
  std::string text;
  for (std::size_t open = rest.find("${"); open != std::string_view::npos; open = rest.find("${")) {
    const std::size_t close = rest.find('}', open);
    text += rest.substr(0, open);
    text += placeholders.at(std::string(rest.substr(open + 2, close - open - 2)));
    rest.remove_prefix(close + 1);
  }
  return text.append(rest) + "\n";
}

}  // namespace lbm::codegen
