#include "io/case/text/words.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <numeric>

namespace lbm::io::text {
namespace {

/// Insertions, deletions, replacements and swaps of neighbours (Damerau 1964).
std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> last = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    const std::vector<std::size_t> before_last = last;
    last = row;
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({last[j] + 1, row[j - 1] + 1, last[j - 1] + (a[i - 1] != b[j - 1])});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], before_last[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// What other solvers and textbooks call our words.
constexpr std::pair<std::string_view, std::string_view> synonyms[] = {{"nu", "viscosity"},
                                                                      {"re", "reynolds"},
                                                                      {"rho", "density"},
                                                                      {"tau", "relaxation_time"},
                                                                      {"force", "acceleration"},

                                                                      {"left", "x_min"},
                                                                      {"right", "x_max"},
                                                                      {"bottom", "y_min"},
                                                                      {"top", "y_max"},
                                                                      {"inlet", "velocity"},
                                                                      {"outlet", "pressure"},
                                                                      {"no_slip", "wall"},
                                                                      {"noslip", "wall"},
                                                                      {"free_slip", "slip"},
                                                                      {"symmetry", "slip"},
                                                                      {"float", "single"},
                                                                      {"fp16", "half"},
                                                                      {"fp32", "single"},
                                                                      {"fp64", "double"},
                                                                      {"srt", "bgk"},
                                                                      {"stl", "mesh"},
                                                                      {"circle", "sphere"},
                                                                      {"disc", "sphere"},
                                                                      {"dx", "spacing"},
                                                                      {"resolution", "cells"},
                                                                      {"geometry", "bodies"},
                                                                      {"velocity", "speed"},
                                                                      {"type", "shape"},
                                                                      {"path", "file"},
                                                                      {"end_time", "time"},
                                                                      {"boundary", "boundaries"},
                                                                      {"iterations", "steps"}};

}  // namespace

bool is_identifier(std::string_view word) {
  return !word.empty() && is_letter(word.front()) &&
         std::all_of(word.begin(), word.end(), [](char c) { return is_letter(c) || is_digit(c); });
}

bool is_among(std::string_view word, const Words& words) {
  return std::find(words.begin(), words.end(), word) != words.end();
}

std::string lower_case(std::string_view word) {
  std::string result(word);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

std::string_view trimmed(std::string_view word) {
  const std::size_t first = word.find_first_not_of(" \t\n");
  if (first == std::string_view::npos) return {};
  return word.substr(first, word.find_last_not_of(" \t\n") - first + 1);
}

std::vector<std::string_view> split(std::string_view whole, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= whole.size();) {
    const std::size_t end = std::min(whole.find(separator, start), whole.size());
    parts.push_back(whole.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string joined(const Words& words, std::string_view separator) {
  std::string result;
  for (const std::string& word : words) {
    if (&word != &words.front()) result += separator;
    result += word;
  }
  return result;
}

std::string alternatives(const Words& words) {
  if (words.size() < 2) return joined(words, "");
  return joined({words.begin(), words.end() - 1}, ", ") + " or " + words.back();
}

std::string in_quotes(std::string_view word) {
  std::string result = "\"";
  for (const char c : word) {
    if (static_cast<unsigned char>(c) < 0x20 || c == 0x7f) {
      result += fmt::format("\\x{:02x}", static_cast<int>(c));
      continue;
    }
    if (c == '"' || c == '\\') result += '\\';
    result += c;
  }
  return result + '"';
}

std::string excerpt(std::string_view word) {
  std::size_t length = 120;
  if (word.size() <= length) return in_quotes(word);
  while (length > 0 && (word[length] & 0xc0) == 0x80) --length;  // Not inside a character.
  return in_quotes(word.substr(0, length)) + "...";
}

std::optional<std::string> closest(std::string_view word, const Words& known) {
  const std::string given = lower_case(word.substr(0, 100));
  for (const auto& [theirs, ours] : synonyms) {
    if (given == theirs && is_among(ours, known)) return std::string(ours);
  }
  std::optional<std::string> best;
  std::size_t least = std::min<std::size_t>(given.size() / 3, 3) + 1;
  for (const std::string& candidate : known) {
    if (const std::size_t distance = edit_distance(given, lower_case(candidate));
        distance < least) {
      least = distance;
      best = candidate;
    }
  }
  if (best) return best;
  for (const std::string& candidate : known) {
    const bool nested =
        given.find(candidate) != std::string::npos || candidate.find(given) != std::string::npos;
    if (nested && std::min(given.size(), candidate.size()) >= 4) return candidate;
  }
  return std::nullopt;
}

std::string suggestion(std::string_view word, const Words& known) {
  if (const auto match = closest(word, known)) return "did you mean " + *match + "?";
  return "use " + alternatives(known);
}

std::optional<double> to_number(std::string_view word) {
  if (word.starts_with('+') && !word.starts_with("+-")) word.remove_prefix(1);
  std::string plain;
  for (std::size_t i = 0; i < word.size(); ++i) {
    const bool groups_digits = word[i] == '_' && i > 0 && is_digit(word[i - 1]) &&
                               i + 1 < word.size() && is_digit(word[i + 1]);
    if (!groups_digits) plain += word[i];
  }
  double value = 0;
  const char* end = plain.data() + plain.size();
  const auto [stop, error] = std::from_chars(plain.data(), end, value);
  if (error != std::errc() || stop != end || !std::isfinite(value)) return std::nullopt;
  return value;
}

std::string from_number(double value) {
  std::string result = fmt::format("{}", value);
  const std::size_t exponent = result.find('e');
  if (exponent != std::string::npos && result.find('.') == std::string::npos) {
    result.insert(exponent, ".0");
  }
  return result;
}

std::optional<bool> to_flag(std::string_view word) {
  const std::string lower = lower_case(word);
  if (lower == "true" || lower == "yes" || lower == "on") return true;
  if (lower == "false" || lower == "no" || lower == "off") return false;
  return std::nullopt;
}

}  // namespace lbm::io::text
