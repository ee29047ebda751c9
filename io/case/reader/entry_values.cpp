// How an entry reads words, numbers, formulas and paths.
#include <fmt/format.h>

#include <cmath>

#include "io/case/evaluator.hpp"
#include "io/case/reader/entry.hpp"
#include "io/case/text/encoding.hpp"

namespace lbm::io::sections {

const std::string& Entry::word() const {
  if (node_->kind == text::Node::Kind::empty || (is_scalar() && node_->text.empty())) {
    fail("has no value; give one after the colon");
  }
  if (!is_scalar()) {
    fail(is_list() ? "expected one value, not a list; remove the brackets"
                   : "expected one value, not keys; check the indentation, and put quotes around "
                     "a formula with a colon");
  }
  return node_->text;
}

const std::string& Entry::checked_name(const std::string& name) const {
  constexpr std::size_t longest = 80;  // Still a valid file name with every byte escaped.
  if (name.empty() || name.size() > longest || name == "<<") {
    fail(fmt::format("{} cannot be a name; use 1 to {} bytes", text::excerpt(name), longest));
  }
  return name;
}

std::size_t Entry::choice(const Words& choices) const {
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (word() == choices[i]) return i;
  }
  for (std::size_t i = 0; i < choices.size(); ++i) {
    if (text::lower_case(word()) != text::lower_case(choices[i])) continue;
    node_->text = choices[i];
    return i;
  }
  const auto match = text::closest(word(), choices);
  fail(fmt::format("{} is not a choice here; use {}{}", text::excerpt(word()),
                   text::alternatives(choices), match ? " (did you mean " + *match + "?)" : ""));
}

bool Entry::flag() const {
  const auto value = text::to_flag(word());
  if (!value) fail(text::excerpt(word()) + " is not a choice here; use true or false");
  node_->text = *value ? "true" : "false";
  node_->literal = true;
  return *value;
}

Formula Entry::formula(text::Variables variables) const {
  std::optional<double> value = text::to_number(word());
  if (value) {
    node_->text = text::from_number(*value);
    node_->literal = true;
  } else {
    const text::Expression expression =
        text::to_expression(word(), variables, reading_->constants, path_, place());
    if (expression.varies) {
      node_->meaning = expression.text;
      return Formula(std::make_shared<Formula::Parsed>(
          Formula::Parsed{expression.text, place(), reading_->dimensions}));
    }
    value = value_of_expression(expression.text);
    if (!std::isfinite(*value)) {
      fail(text::excerpt(word()) + " is not finite; look for a division by zero or a bad argument");
    }
  }
  node_->meaning = text::from_number(*value + 0.0);  // No -0.
  return *value;
}

double Entry::number() const { return formula(text::Variables::none)({}); }

double Entry::positive() const {
  const double value = number();
  if (value <= 0) fail(fmt::format("{} is not positive; give a value above 0", value));
  return value;
}

double Entry::not_negative() const {
  const double value = number();
  if (value < 0) fail(fmt::format("{} is negative; give 0 or more", value));
  return value;
}

std::int64_t Entry::integer(std::int64_t least, std::int64_t most) const {
  const std::string given = word();
  const double value = number();
  // 10.000 is ten to some and ten thousand to others.
  if (node_->literal && given.ends_with(".000") && value > 0) {
    fail(fmt::format("{0} could mean {1} or {1}000; write it without the point", given, value));
  }
  const double whole = std::round(value);
  if (whole < static_cast<double>(least) || whole > static_cast<double>(most)) {
    fail(fmt::format("{} is out of range; give a whole number from {} to {}", value, least, most));
  }
  // A formula such as 0.3/0.1 misses by rounding.
  if (std::abs(value - whole) > (node_->literal ? 0 : 1e-12 * whole)) {
    fail(fmt::format("{} is not a whole number; use {} or {}", value, std::floor(value),
                     std::ceil(value)));
  }
  node_->meaning = text::from_number(whole);
  return static_cast<std::int64_t>(whole);
}

Vector3 Entry::vector() const {
  Vector3 result{};
  int axis = 0;
  for (const Entry& component : components()) result[axis++] = component.number();
  return result;
}

Formula Entry::field() const {
  return formula(reading_->dimensions == 2 ? text::Variables::plane : text::Variables::space);
}

VectorFormula Entry::vector_field() const {
  VectorFormula result;
  int axis = 0;
  for (const Entry& component : components()) result[axis++] = component.field();
  return result;
}

std::filesystem::path Entry::input_file(bool may_be_folder) const {
  std::error_code error;
  std::filesystem::path file = absolute(reading_->file.parent_path() / word(), error);
  // Only the folder: a link's own name may carry the extension. Dropping ".." from the text instead
  // would go astray behind a linked folder.
  if (const auto folder = canonical(file.parent_path(), error); !error) {
    file = folder / file.filename();
  }
  const auto objection = text::file_objection(file);
  if (objection && !(may_be_folder && is_directory(file, error))) {
    fail(fmt::format("{}: {}{}", file.string(), *objection,
                     word().front() == '/' ? "" : " (it is relative to the case file)"));
  }
  node_->text = file.string();
  reading_->input_files[path_] = file;
  return file;
}

}  // namespace lbm::io::sections
