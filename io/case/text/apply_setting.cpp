#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "comm/failure.hpp"
#include "io/case/text/encoding.hpp"
#include "io/case/text/tree.hpp"
#include "io/case/text/words.hpp"

namespace lbm::io::text {
namespace {

struct Assignment {
  Words steps;
  std::string value;
};

/// Steps are parted by dots or written as [index]; quotes protect a name's own dots.
std::optional<Assignment> split_assignment(const std::string& whole) {
  Assignment result{.steps = {""}};
  char quote = 0;
  for (std::size_t i = 0; i < whole.size(); ++i) {
    const char c = whole[i];
    const bool quoted = quote != 0;
    if (quoted ? c == quote : (c == '"' || c == '\'') && result.steps.back().empty()) {
      quote = quoted ? '\0' : c;
    } else if (!quoted && (c == '.' || c == '[')) {
      result.steps.emplace_back();
    } else if (!quoted && c == '=') {
      result.value = trimmed(std::string_view(whole).substr(i + 1));
      if (is_among("", result.steps) || result.steps.size() > most_depth) break;
      return result;
    } else if (quoted || c != ']') {
      result.steps.back() += c;
    }
  }
  return std::nullopt;
}

/// The child that a step names, if there is one. `place` starts a complaint about the parent.
Node* step_into(Node& parent, const std::string& step, const std::string& place) {
  if (parent.kind == Node::Kind::list) {
    const double index = to_number(step).value_or(-1);
    if (index < 0 || index >= static_cast<double>(parent.children.size()) ||
        index != std::floor(index)) {
      throw InputError(
          fmt::format("{}: a list of {} has no entry {}; count from 0, or set it whole", place,
                      parent.children.size(), excerpt(step)));
    }
    return &*std::next(parent.children.begin(), static_cast<std::ptrdiff_t>(index));
  }
  if (parent.kind == Node::Kind::scalar && !to_flag(parent.text)) {
    throw InputError(fmt::format("{}: the value {} has no key {}; set it whole", place,
                                 excerpt(parent.text), excerpt(step)));
  }
  parent.kind = Node::Kind::map;
  return parent.find(step);
}

}  // namespace

void apply_setting(Node& root, const std::string& assignment, const std::string& file,
                   int setting) {
  const Origin origin{1, setting};
  const std::string place = place_in(file, origin) + ": ";
  const auto parts = split_assignment(decoded(assignment, place_in(file, origin)));
  if (!parts) {
    throw InputError(place + excerpt(assignment) +
                     " is not KEY.PATH=VALUE; write it like fluid.reynolds=400");
  }
  Node value = parse_yaml(parts->value, file, setting, joined(parts->steps, "."));
  const bool removes = value.kind == Node::Kind::empty;
  if (removes && parts->value != "~" && lower_case(parts->value) != "null") {
    throw InputError(place + joined(parts->steps, ".") +
                     ": no value follows the =; give one, or null to remove the key");
  }

  Node* parent = nullptr;
  Node* node = &root;
  std::string path;
  for (const std::string& step : parts->steps) {
    parent = node;
    node = step_into(*parent, step, place + path);
    path = path_below(path, step);
    if (node != nullptr) continue;
    if (removes) {
      Words keys;
      for (const Node& child : parent->children) keys.push_back(child.key);
      throw InputError(
          fmt::format("{}{}: the case has no such key to remove; {}", place, path,
                      closest(step, keys) ? suggestion(step, keys) : "drop the --set"));
    }
    node = &parent->children.emplace_back(Node{.key = step, .origin = origin});
  }
  if (removes) {
    parent->children.remove_if([&](const Node& child) { return &child == node; });
    return;
  }
  value.key = node->key;
  *node = std::move(value);
}

}  // namespace lbm::io::text
