#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "io/case/case.hpp"
#include "io/case/text/expression.hpp"
#include "io/case/text/tree.hpp"
#include "io/case/text/words.hpp"

namespace lbm::io::sections {

using text::Words;

/// What the entries of one case share.
struct Reading {
  std::filesystem::path file;
  VoxelArrays arrays;
  int dimensions = 3;
  text::Constants constants;
  std::map<std::string, std::filesystem::path> input_files;  ///< By key.
  std::map<std::string, std::string> flux_names;             ///< Face, patch, opening or body.
  std::map<std::string, std::vector<std::filesystem::path>> data_files;
  std::vector<std::string> warnings;
};

/// One value of a case file. Reading it checks it and writes defaults and standard spellings back,
/// so the tree ends as the resolved case. Every complaint is an InputError that names the place.
class Entry {
 public:
  Entry(text::Node& node, std::string path, Reading& reading);

  const std::string& key() const { return node_->key; }
  const std::string& path() const { return path_; }
  text::Node& node() const { return *node_; }
  Reading& reading() const { return *reading_; }
  std::string place() const;
  [[noreturn]] void fail(const std::string& cause_and_remedy) const;

  bool is_scalar() const { return node_->kind == text::Node::Kind::scalar; }
  bool is_list() const { return node_->kind == text::Node::Kind::list; }

  bool is_auto() const { return is_scalar() && text::lower_case(word()) == "auto"; }

  /// Whether it is `false`. Turns `true` into a map of defaults.
  bool is_off() const;

  /// Turns a lone word into a map with that word under `name`.
  void expand_word(const std::string& name) const;

  // A map with fixed keys.
  void allow(const Words& keys) const;
  std::optional<Entry> find(const std::string& name) const;
  Entry need(const std::string& name, const std::string& remedy) const;
  Entry get(const std::string& name, const std::string& fallback) const;
  Entry get(const std::string& name, double fallback) const;
  Entry get(const std::string& name, const Words& fallback) const;
  Entry get_vector(const std::string& name, const Vector3& fallback = {}) const;
  Entry section(const std::string& name) const;

  /// The one of these keys that is given. One from --set displaces those given before it.
  std::optional<Entry> one_of(const Words& keys) const;

  /// Refuses the key if it is given, and any key not yet read.
  void refuse(const std::string& name, const std::string& reason) const;
  void refuse_rest(const std::string& reason) const;

  /// A map whose keys are the user's own names.
  std::vector<Entry> named() const;

  /// A list. A lone value counts as a list of one.
  std::vector<Entry> items() const;
  std::vector<Entry> items(std::size_t count, const std::string& shape) const;

  /// A list with an entry for each axis.
  std::vector<Entry> components() const;

  const std::string& word() const;
  const std::string& checked_name(const std::string& name) const;
  std::size_t choice(const Words& choices) const;
  bool flag() const;
  double number() const;
  double positive() const;
  double not_negative() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  Vector3 vector() const;
  Formula formula(text::Variables variables) const;
  Formula field() const;  ///< A formula of position.
  VectorFormula vector_field() const;
  std::filesystem::path input_file(bool may_be_folder = false) const;

 private:
  void expect_map(const std::string& example) const;
  Entry child(text::Node& node, const std::string& step) const;
  Entry get(const std::string& name, text::Node fallback) const;

  text::Node* node_;
  std::string path_;
  Reading* reading_;
};

}  // namespace lbm::io::sections
