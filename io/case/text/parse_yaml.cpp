// yaml-cpp's own tree accepts duplicate keys, ignores merge keys and lets aliases explode, so this
// builds ours from its parser's events.
#include <fmt/format.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/exceptions.h>
#include <yaml-cpp/parser.h>

#include <algorithm>
#include <map>
#include <sstream>

#include "comm/failure.hpp"
#include "io/case/text/encoding.hpp"
#include "io/case/text/tree.hpp"
#include "io/case/text/words.hpp"

namespace lbm::io::text {
namespace {

struct TreeSize {
  std::size_t nodes = 0;
  std::size_t bytes = 0;
  std::size_t depth = 0;
};

TreeSize size_of_tree(const Node& node) {
  TreeSize size{1, node.key.size() + node.text.size(), 0};
  for (const Node& child : node.children) {
    const TreeSize part = size_of_tree(child);
    size = {size.nodes + part.nodes, size.bytes + part.bytes, std::max(size.depth, part.depth + 1)};
  }
  return size;
}

/// Whether a comma between two plain words could be one inside a number.
bool could_be_one_number(const std::string& before, const std::string& after) {
  return !before.empty() && is_digit(before.back()) && !after.empty() && is_digit(after.front());
}

class TreeBuilder : public YAML::EventHandler {
 public:
  TreeBuilder(std::string file, int setting, std::string path)
      : file_(std::move(file)), setting_(setting), path_(std::move(path)) {}

  Node build(const std::string& bytes) {
    source_ = checked_lines(decoded(bytes, setting_ > 0 ? place_in(file_, {1, setting_}) : file_));
    std::istringstream stream(source_);
    try {
      YAML::Parser parser(stream);
      // A stray comma makes the parser report empty documents without end.
      for (int documents = 0; parser.HandleNextDocument(*this); ++documents) {
        if (documents > 8) fail(line_, "stray punctuation; remove it");
      }
    } catch (const YAML::Exception& error) {
      explain(error);
    }
    return std::move(root_);
  }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    finish(start(Node::Kind::empty, mark, ""), anchor);
  }

  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    Node node = start(Node::Kind::scalar, mark, tag);
    const bool plain = tag == "?";
    node.text = plain ? trimmed(value) : value;
    if (!is_utf8(value) || value.find('\0') != std::string::npos) {
      fail(line_, "a backslash starts an escape in double quotes; use single quotes");
    }
    count({0, value.size(), 0});
    if (plain && !open_.empty() && open_.back().flow) check_commas(node.text, mark.pos);
    finish(std::move(node), anchor);
  }

  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    line_ = mark.line + 1;
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) fail(line_, "the alias lies inside its own anchor; move it out");
    count(size_of_tree(found->second));
    if (const auto holder = top_level_keys_.find(anchor); holder != top_level_keys_.end()) {
      if (Node* node = open_.front().node.find(holder->second)) node->aliased = true;
    }
    finish(found->second, YAML::NullAnchor);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value style) override {
    open_.push_back(
        {start(Node::Kind::list, mark, tag), anchor, style == YAML::EmitterStyle::Flow});
  }

  void OnMapStart(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value style) override {
    open_.push_back({start(Node::Kind::map, mark, tag), anchor, style == YAML::EmitterStyle::Flow});
  }

  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  /// A list or a map whose end has not come yet.
  struct Open {
    Node node;
    YAML::anchor_t anchor = YAML::NullAnchor;
    bool flow = false;
    std::optional<Node> key;  ///< Waiting for its value.
    std::map<std::string, int> key_lines;
    bool tight_comma = false;
    bool spaced_comma = false;
  };

  [[noreturn]] void fail(int line, const std::string& cause) const {
    std::string path = path_;
    for (const Open& open : open_) {
      if (open.key) {
        path = path_below(path, open.key->text);
      } else if (open.node.kind == Node::Kind::list && &open != &open_.back()) {
        path = path_below(path, std::to_string(open.node.children.size()));
      }
    }
    throw InputError(place_in(file_, {line, setting_}) + ": " + (path.empty() ? "" : path + ": ") +
                     cause);
  }

  [[noreturn]] void fail_depth(int line) const {
    fail(line, fmt::format("nested deeper than the limit of {}; check the brackets", most_depth));
  }

  [[noreturn]] void explain(const YAML::Exception& error) const {
    namespace message = YAML::ErrorMsg;
    const int line = error.mark.is_null() ? line_ : error.mark.line + 1;
    if (error.msg == message::EOF_IN_SCALAR) fail(line_, "a quote is never closed; close it");
    if (error.msg.starts_with(message::UNKNOWN_ANCHOR)) {
      fail(line, "the alias has no anchor; put &NAME on a value above it");
    }
    if (error.msg.starts_with(message::INVALID_ESCAPE) || error.msg == message::INVALID_HEX) {
      fail(line, "a backslash starts an escape in double quotes; use single quotes");
    }
    if (!open_.empty() && open_.back().flow) {
      fail(open_.back().node.origin.line,
           "a bracket or a comma is missing; a formula with : or ? needs quotes inside [] and {}");
    }
    fail(line, "not YAML (" + error.msg +
                   "); check the indentation, put a space after each colon, and put quotes around "
                   "a formula with a colon");
  }

  void check_spacing(std::string_view indent, std::string_view content, int line) const {
    const auto refuse = [&](const char* cause) {
      fail(line, excerpt(content.substr(0, content.find(':'))) + cause);
    };
    if (indent.find('\t') != std::string_view::npos) refuse(" is indented with a tab; use spaces");
    if (content.starts_with("\u00a0") ||
        content.substr(0, content.find_first_of("#\"'")).find(":\u00a0") !=
            std::string_view::npos) {
      refuse(" has a no-break space, as pasted text does; use plain spaces");
    }
    if (content.starts_with("```")) refuse(" is a Markdown fence; remove the line");
  }

  std::string checked_lines(const std::string& whole) const {
    std::string result;
    int number = 0;
    std::size_t brackets = 0;
    for (const std::string_view line : split(whole, '\n')) {
      ++number;
      const std::string_view content = trimmed(line);
      if (!content.empty() && content.front() != '#') {
        const std::string_view indent = line.substr(0, content.data() - line.data());
        check_spacing(indent, content, number);
        // The parser reads a whole run of brackets before it reports the first.
        for (const char c : content) {
          if ((c == '[' || c == '{') && ++brackets > 30 * most_depth) fail_depth(number);
          if ((c == ']' || c == '}') && brackets > 0) --brackets;
        }
        result.append(indent).append(content);
      }
      result += '\n';
    }
    return result + "#";  // The parser overlooks an open quote if the text ends with a line.
  }

  void check_commas(const std::string& word, std::size_t position) {
    if (std::count(word.begin(), word.end(), '(') > std::count(word.begin(), word.end(), ')')) {
      fail(line_,
           excerpt(word) + " lacks a ); a formula with a comma needs quotes inside [] and {}");
    }
    Open& parent = open_.back();
    if (parent.key || parent.node.children.empty() || position == 0) return;
    const Node& before = parent.node.children.back();
    const bool tight = position <= source_.size() && source_[position - 1] == ',';
    const bool joins = tight && could_be_one_number(before.text, word);
    parent.tight_comma |= joins;
    parent.spaced_comma |= !tight;
    if (joins && parent.node.kind == Node::Kind::map && to_number(word)) {
      parent.key = Node{.text = before.key};
      fail(line_, excerpt(before.text + "," + word) +
                      " has a decimal comma; write numbers with a point and no separators");
    }
  }

  void count(const TreeSize& size) {
    total_.nodes += size.nodes;
    total_.bytes += size.bytes;
    if (total_.nodes > most_nodes || total_.bytes > most_bytes) {
      fail(line_, fmt::format("over the limit of {} values or {} MiB with aliases expanded; use "
                              "fewer",
                              most_nodes, most_bytes >> 20));
    }
    if (open_.size() + size.depth > most_depth) fail_depth(line_);
  }

  Node start(Node::Kind kind, const YAML::Mark& mark, const std::string& tag) {
    line_ = mark.line + 1;
    count({1, 0, 0});
    if (tag.size() > 1 && !tag.starts_with("tag:yaml.org,2002:")) {
      fail(line_, "the tag " + excerpt(tag) + " means nothing here; write the value itself");
    }
    if (open_.empty() && kind != Node::Kind::empty && root_.kind != Node::Kind::empty) {
      fail(line_, "a second document starts here; remove the --- above, or check the indentation");
    }
    return {.kind = kind, .origin = {line_, setting_}};
  }

  void finish(Node node, YAML::anchor_t anchor) {
    if (anchor != YAML::NullAnchor) {
      anchors_[anchor] = node;
      if (!open_.empty() && open_.front().key) top_level_keys_[anchor] = open_.front().key->text;
    }
    if (open_.empty()) {
      if (node.kind != Node::Kind::empty) root_ = std::move(node);
      return;
    }
    Open& parent = open_.back();
    if (parent.node.kind == Node::Kind::map && !parent.key) {
      take_key(parent, std::move(node));
      return;
    }
    if (parent.key) {
      node.key = parent.key->text;
      node.origin = parent.key->origin;
      parent.key.reset();
    }
    parent.node.children.push_back(std::move(node));
  }

  void take_key(Open& parent, Node key) {
    if (key.kind != Node::Kind::scalar) {
      fail(line_, "a key is missing or is no plain name; write NAME: VALUE");
    }
    const auto [first, fresh] = parent.key_lines.emplace(key.text, line_);
    parent.key = std::move(key);
    if (!fresh) fail(line_, fmt::format("given twice, first on line {}; keep one", first->second));
  }

  /// Puts the keys of the maps that `<<` names in its place. A map's own keys win.
  void merge(Open& open) {
    std::list<Node>& children = open.node.children;
    const auto marker = std::find_if(children.begin(), children.end(),
                                     [](const Node& child) { return child.key == "<<"; });
    if (marker == children.end()) return;
    const auto take = [&](Node& source) {
      if (source.kind != Node::Kind::map) {
        fail(marker->origin.line,
             "<< merges maps only; give it an alias of one, or a list of them");
      }
      for (Node& child : source.children) {
        if (open.key_lines.emplace(child.key, 0).second) children.insert(marker, std::move(child));
      }
    };
    if (marker->kind == Node::Kind::list) {
      for (Node& source : marker->children) take(source);
    } else {
      take(*marker);
    }
    children.erase(marker);
  }

  void close() {
    merge(open_.back());
    Open open = std::move(open_.back());
    open_.pop_back();
    open.node.uneven_commas = open.tight_comma && open.spaced_comma;
    finish(std::move(open.node), open.anchor);
  }

  std::string file_;
  int setting_;
  std::string path_;
  std::string source_;
  int line_ = 1;
  TreeSize total_;
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Node> anchors_;
  std::map<YAML::anchor_t, std::string> top_level_keys_;  ///< Under which each anchor lies.
  Node root_;
};

}  // namespace

Node parse_yaml(const std::string& bytes, const std::string& file, int setting,
                const std::string& path) {
  return TreeBuilder(file, setting, path).build(bytes);
}

}  // namespace lbm::io::text
