#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

// Words and numbers as users write them, whatever the locale.
namespace lbm::io::text {

using Words = std::vector<std::string>;

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_letter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

/// Letters, digits and underscores, not starting with a digit.
bool is_identifier(std::string_view word);
bool is_among(std::string_view word, const Words& words);

std::string lower_case(std::string_view word);
std::string_view trimmed(std::string_view word);
std::vector<std::string_view> split(std::string_view whole, char separator);
std::string joined(const Words& words, std::string_view separator);

/// "a, b or c".
std::string alternatives(const Words& words);

/// In double quotes, with the escapes that YAML reads.
std::string in_quotes(std::string_view word);

/// The same, cut short to fit a message.
std::string excerpt(std::string_view word);

/// The known word that `word` most likely misspells or stands for.
std::optional<std::string> closest(std::string_view word, const Words& known);

/// "did you mean ...?" if a known word is close, else "use a, b or c".
std::string suggestion(std::string_view word, const Words& known);

/// None unless the whole word is one finite decimal number.
std::optional<double> to_number(std::string_view word);

/// The shortest text that gives the same double, in a form that YAML 1.1 also takes for a number.
std::string from_number(double value);

/// Reads true, false, yes, no, on and off in any case.
std::optional<bool> to_flag(std::string_view word);

}  // namespace lbm::io::text
