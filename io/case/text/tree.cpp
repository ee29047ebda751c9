#include "io/case/text/tree.hpp"

#include <algorithm>

#include "io/case/text/words.hpp"

namespace lbm::io::text {
namespace {

std::string yaml_word(const std::string& word) {
  const bool plain = is_identifier(word) && !to_flag(word) && lower_case(word) != "null";
  return plain ? word : in_quotes(word);
}

std::string flow_yaml(const Node& node) {
  if (node.kind == Node::Kind::scalar) return node.literal ? node.text : yaml_word(node.text);
  const bool is_list = node.kind == Node::Kind::list;
  Words parts;
  for (const Node& child : node.children) {
    parts.push_back((is_list ? "" : yaml_word(child.key) + ": ") + flow_yaml(child));
  }
  return (is_list ? "[" : "{") + joined(parts, ", ") + (is_list ? "]" : "}");
}

void append_block_yaml(const Node& parent, std::size_t indent, std::string& out) {
  constexpr std::size_t columns = 100;
  for (const Node& node : parent.children) {
    const std::string lead = std::string(indent, ' ') +
                             (parent.kind == Node::Kind::list ? "-" : yaml_word(node.key) + ":");
    const std::string line = flow_yaml(node);
    const bool holds_maps =
        std::any_of(node.children.begin(), node.children.end(),
                    [](const Node& child) { return child.kind == Node::Kind::map; });
    out += lead;
    if (node.children.empty() ||
        (indent > 0 && !holds_maps && lead.size() + line.size() < columns)) {
      out += " " + line + "\n";
    } else {
      out += "\n";
      append_block_yaml(node, indent + 2, out);
    }
  }
}

}  // namespace

void Node::sort_keys() {
  const auto rank = [&](const Node& child) {
    return std::find(key_order.begin(), key_order.end(), child.key);
  };
  children.sort([&](const Node& a, const Node& b) { return rank(a) < rank(b); });
  for (Node& child : children) child.sort_keys();
}

Node* Node::find(std::string_view name) {
  for (Node& child : children) {
    if (child.key == name) return &child;
  }
  return nullptr;
}

void Node::remove(std::string_view name) {
  children.remove_if([&](const Node& child) { return child.key == name; });
}

std::string place_in(const std::string& file, Origin origin) {
  return origin.setting > 0 ? file + ", --set" : file + ":" + std::to_string(origin.line);
}

std::string path_below(const std::string& parent, const std::string& step) {
  return parent.empty() ? step : parent + "." + step;
}

std::string to_yaml(const Node& map) {
  std::string out;
  append_block_yaml(map, 0, out);
  return out;
}

}  // namespace lbm::io::text
