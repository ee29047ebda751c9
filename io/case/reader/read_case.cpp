#include "io/case/reader/read_case.hpp"

#include "io/case/reader/sections.hpp"
#include "io/case/text/encoding.hpp"

namespace lbm::io {
namespace {

using text::Node;

void allow_case_sections(const sections::Entry& root) {
  const text::Words keys{"constants", "domain",     "fluid",     "reference", "method",
                         "initial",   "boundaries", "bodies",    "openings",  "scalars",
                         "run",       "output",     "checkpoint"};
  // Any other key may hold anchors for use below, unless it looks like a misspelt section.
  root.node().children.remove_if([&](const Node& node) {
    return node.aliased && !text::is_among(node.key, keys) && !text::closest(node.key, keys);
  });
  root.allow(keys);
}

/// Otherwise a misspelt --set constants.NAME would run the case unchanged.
void refuse_idle_constants(const sections::Entry& root) {
  const auto section = root.find("constants");
  if (!section) return;
  const text::Constants& constants = root.reading().constants;
  for (const sections::Entry& entry : section->named()) {
    if (entry.node().origin.setting == 0 || constants.at(entry.key()).used) continue;
    text::Words used;
    for (const auto& [name, constant] : constants) {
      if (constant.used) used.push_back(name);
    }
    entry.fail("has no effect, since no formula uses it; " +
               (used.empty() ? "remove it" : text::suggestion(entry.key(), used)));
  }
}

/// Also makes sure that no key was passed over.
void note_places(const sections::Entry& entry, Case& setup) {
  const bool keyed = entry.node().kind == Node::Kind::map;
  if (keyed) entry.refuse_rest("nothing in this case uses it");
  for (const sections::Entry& child : keyed ? entry.named() : entry.items()) {
    if (!keyed && child.node().children.empty()) continue;
    setup.places[child.path()] = text::place_in(setup.file.string(), child.node().origin);
    if (!child.node().children.empty()) note_places(child, setup);
  }
}

std::string meaning_of_node(const Node& node) {
  if (!node.meaning.empty()) return node.meaning;
  if (node.kind != Node::Kind::list) {
    return text::is_identifier(node.text) ? node.text : text::in_quotes(node.text);
  }
  text::Words parts;
  for (const Node& item : node.children) parts.push_back(meaning_of_node(item));
  return "[" + text::joined(parts, ", ") + "]";
}

void note_physics(const Node& node, const std::string& path, Case& setup) {
  static const text::Words free_to_change{"constants",        "run",
                                          "output",           "checkpoint",
                                          "method.precision", "method.storage",
                                          "method.layout",    "domain.decomposition"};
  if (text::is_among(path, free_to_change)) return;
  const bool keyed = node.kind == Node::Kind::map;
  if (!keyed && (node.children.empty() || node.children.front().kind != Node::Kind::map)) {
    setup.physics[path] = meaning_of_node(node);
    return;
  }
  text::Words steps;
  for (const Node& child : node.children) {
    steps.push_back(text::in_quotes(child.key));
    note_physics(
        child, text::path_below(path, keyed ? child.key : std::to_string(steps.size() - 1)), setup);
  }
  // The first body wins where two overlap, and a checkpoint holds the rest in order.
  if ((path == "bodies" || path == "openings" || path == "scalars") && !steps.empty()) {
    setup.physics[path] = "[" + text::joined(steps, ", ") + "]";
  }
}

}  // namespace

Case parse_case(const std::string& text, const std::filesystem::path& file,
                const std::vector<std::string>& overrides, const CaseExtras& extras) {
  Node tree = text::parse_yaml(text, file.string());
  sections::Reading reading{.file = file, .arrays = extras.arrays};
  const sections::Entry root(tree, "", reading);
  if (tree.kind != Node::Kind::map && (tree.kind != Node::Kind::empty || overrides.empty())) {
    root.fail("this is not a case; a case file has keys such as domain:, fluid: and run:");
  }
  int setting = 0;
  for (const std::string& assignment : overrides) {
    text::apply_setting(tree, assignment, file.string(), ++setting);
  }
  if (extras.usual_steps && tree.find("run") == nullptr)
    text::apply_setting(tree, "run.steps=" + std::to_string(*extras.usual_steps), file.string(),
                        ++setting);
  allow_case_sections(root);

  Case setup{.file = file};
  sections::read_constants(root);
  sections::read_domain(root, setup);
  sections::read_fluid(root, setup);
  sections::read_scalars(root, setup);
  sections::read_faces(root, setup);
  sections::read_bodies(root, setup);
  sections::read_openings(root, setup);
  sections::read_refinements(root, setup);
  sections::sample_drives(setup);
  sections::read_method(root, setup);
  sections::read_run(root, setup);
  sections::read_output(root, setup);
  sections::read_surface_outputs(root, setup);
  sections::read_images(root, setup);
  sections::read_until(root, setup);
  refuse_idle_constants(root);

  note_places(root, setup);
  note_physics(tree, "", setup);
  setup.input_files = std::move(reading.input_files);
  setup.data_files = std::move(reading.data_files);
  setup.warnings.insert(setup.warnings.end(), reading.warnings.begin(), reading.warnings.end());
  tree.find("output")->remove("directory");
  tree.sort_keys();
  setup.resolved_yaml = text::to_yaml(tree);
  setup.resolved_tree = std::make_shared<Node>(std::move(tree));
  return setup;
}

void settle_default(Case& setup, const std::string& section, const std::string& key, double value) {
  auto tree = std::make_shared<Node>(*setup.resolved_tree);
  const std::string number = text::from_number(value + 0.0);
  Node& parent = *tree->find(section);
  parent.remove(key);
  parent.children.push_back(
      {.kind = Node::Kind::scalar, .key = key, .text = number, .literal = true});
  parent.sort_keys();
  setup.physics[text::path_below(section, key)] = number;
  setup.resolved_yaml = text::to_yaml(*tree);
  setup.resolved_tree = std::move(tree);
}

Case read_case(const std::filesystem::path& file, const std::vector<std::string>& overrides,
               const CaseExtras& extras) {
  return parse_case(extras.text ? *extras.text : text::bytes_of(file), file, overrides, extras);
}

}  // namespace lbm::io
