// How an entry finds its way through maps and lists.
#include "io/case/reader/entry.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "comm/failure.hpp"

namespace lbm::io::sections {

using text::Node;

Entry::Entry(Node& node, std::string path, Reading& reading)
    : node_(&node), path_(std::move(path)), reading_(&reading) {}

std::string Entry::place() const {
  return text::place_in(reading_->file.string(), node_->origin) +
         (path_.empty() ? "" : ": " + path_);
}

void Entry::fail(const std::string& cause_and_remedy) const {
  throw InputError(place() + ": " + cause_and_remedy);
}

Entry Entry::child(Node& node, const std::string& step) const {
  node.read = true;
  return {node, text::path_below(path_, step), *reading_};
}

bool Entry::is_off() const {
  if (!is_scalar() || !text::to_flag(node_->text)) return false;
  if (!flag()) return true;
  *node_ = {.kind = Node::Kind::map, .key = key(), .origin = node_->origin, .read = true};
  return false;
}

void Entry::expand_word(const std::string& name) const {
  if (!is_scalar()) return;
  node_->kind = Node::Kind::map;
  get(name, node_->text);
}

void Entry::expect_map(const std::string& example) const {
  if (node_->kind == Node::Kind::empty) node_->kind = Node::Kind::map;
  if (node_->kind == Node::Kind::map) return;
  fail(fmt::format("expected keys, not {}; write {}: ..., with a space after the colon",
                   is_list() ? "a list" : text::excerpt(node_->text), example));
}

void Entry::allow(const Words& keys) const {
  expect_map(keys.front());
  for (Node& node : node_->children) {
    if (text::is_among(node.key, keys)) continue;
    const Entry unknown = child(node, node.key);
    const std::size_t stop = node.key.find_first_of(":=.");
    const std::string start(text::trimmed(node.key.substr(0, stop)));
    if (stop != std::string::npos && text::is_among(start, keys)) {
      unknown.fail("unknown key; write " + start + ": ..., with a space after the colon");
    }
    if (text::closest(node.key, keys))
      unknown.fail("unknown key; " + text::suggestion(node.key, keys));
    unknown.fail("unknown key; check its indentation, or use " + text::alternatives(keys));
  }
  node_->key_order = keys;
}

std::optional<Entry> Entry::find(const std::string& name) const {
  Node* node = node_->find(name);
  if (node == nullptr) return std::nullopt;
  return child(*node, name);
}

Entry Entry::need(const std::string& name, const std::string& remedy) const {
  if (const auto found = find(name)) return *found;
  Entry(*node_, text::path_below(path_, name), *reading_).fail("missing; " + remedy);
}

Entry Entry::get(const std::string& name, Node fallback) const {
  if (const auto found = find(name)) return *found;
  fallback.key = name;
  fallback.origin = node_->origin;
  for (Node& item : fallback.children) item.origin = node_->origin;
  return child(node_->children.emplace_back(std::move(fallback)), name);
}

Entry Entry::get(const std::string& name, const std::string& fallback) const {
  return get(name, Node{.kind = Node::Kind::scalar, .text = fallback});
}

Entry Entry::get(const std::string& name, double fallback) const {
  return get(name, text::from_number(fallback));
}

Entry Entry::get(const std::string& name, const Words& fallback) const {
  Node list{.kind = Node::Kind::list};
  for (const std::string& word : fallback) {
    list.children.push_back({.kind = Node::Kind::scalar, .text = word});
  }
  return get(name, std::move(list));
}

Entry Entry::get_vector(const std::string& name, const Vector3& fallback) const {
  Words numbers(reading_->dimensions);
  std::transform(fallback.begin(), fallback.begin() + reading_->dimensions, numbers.begin(),
                 text::from_number);
  return get(name, numbers);
}

Entry Entry::section(const std::string& name) const {
  return get(name, Node{.kind = Node::Kind::map});
}

std::optional<Entry> Entry::one_of(const Words& keys) const {
  std::optional<Entry> chosen;
  for (const std::string& name : keys) {
    const auto found = find(name);
    if (found && (!chosen || found->node_->origin.setting > chosen->node_->origin.setting)) {
      chosen = found;
    }
  }
  for (const std::string& name : keys) {
    const auto rival = find(name);
    if (!rival || rival->node_ == chosen->node_) continue;
    if (rival->node_->origin.setting == chosen->node_->origin.setting) {
      rival->fail(chosen->key() + " is given too, and sets the same thing; keep one of them");
    }
    node_->remove(name);
  }
  return chosen;
}

void Entry::refuse(const std::string& name, const std::string& reason) const {
  if (const auto found = find(name)) found->fail("has no effect, since " + reason + "; remove it");
}

void Entry::refuse_rest(const std::string& reason) const {
  for (const Node& node : node_->children) {
    if (!node.read) refuse(node.key, reason);
  }
}

std::vector<Entry> Entry::named() const {
  expect_map("NAME");
  std::vector<Entry> entries;
  for (Node& node : node_->children) {
    entries.push_back(child(node, node.key));
    entries.back().checked_name(node.key);
  }
  return entries;
}

std::vector<Entry> Entry::items() const {
  if (!is_list()) return {*this};
  std::vector<Entry> entries;
  for (Node& node : node_->children) entries.push_back(child(node, std::to_string(entries.size())));
  return entries;
}

std::vector<Entry> Entry::items(std::size_t count, const std::string& shape) const {
  if (!is_list()) fail(fmt::format("expected a list of {}; write {}", count, shape));
  if (node_->children.size() != count) {
    fail(fmt::format("expected {} values, not {}; write {}{}", count, node_->children.size(), shape,
                     node_->uneven_commas ? ", with points for decimal commas" : ""));
  }
  return items();
}

std::vector<Entry> Entry::components() const {
  return items(reading_->dimensions,
               reading_->dimensions == 2 ? "[x, y] in this 2D case" : "[x, y, z] in this 3D case");
}

}  // namespace lbm::io::sections
