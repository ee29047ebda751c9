#pragma once

#include <list>
#include <string>
#include <string_view>
#include <vector>

// YAML as a plain tree, with aliases and merge keys expanded and no key given twice.
namespace lbm::io::text {

constexpr std::size_t most_nodes = 1'000'000;
constexpr std::size_t most_depth = 32;

struct Origin {
  int line = 1;
  int setting = 0;  ///< Which --set gave it, counted from 1; 0 for the file.
};

struct Node {
  enum class Kind { empty, scalar, list, map };
  Kind kind = Kind::empty;
  std::string key;  ///< In its parent, if that is a map.
  std::string text;
  std::list<Node> children;  ///< A list, so that adding a default moves no sibling.
  Origin origin;
  bool aliased = false;  ///< An alias elsewhere repeats it.

  /// A list such as [1,5, 2], whose spacing suggests decimal commas.
  bool uneven_commas = false;

  // What the case reader found out.
  bool read = false;
  bool literal = false;  ///< A number or a flag, which is written without quotes.
  std::string meaning;   ///< The value in a form that does not depend on its spelling.
  std::vector<std::string> key_order;  ///< Empty where the user's order matters.

  /// Puts the keys in the order of the manual, at every level.
  void sort_keys();

  Node* find(std::string_view name);
  void remove(std::string_view name);
};

/// "cavity.yaml:12", or "cavity.yaml, --set".
std::string place_in(const std::string& file, Origin origin);

/// The dotted path of a map's key or a list's index.
std::string path_below(const std::string& parent, const std::string& step);

/// Reads one document in any encoding. Complaints name keys below `path`. Throws InputError.
Node parse_yaml(const std::string& bytes, const std::string& file, int setting = 0,
                const std::string& path = "");

std::string to_yaml(const Node& map);

/// Applies KEY.PATH=YAML, the `setting`th override. A null removes the key.
void apply_setting(Node& root, const std::string& assignment, const std::string& file, int setting);

}  // namespace lbm::io::text
