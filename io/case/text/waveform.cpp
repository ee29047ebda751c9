#include "io/case/text/waveform.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "comm/failure.hpp"
#include "io/case/text/encoding.hpp"
#include "io/case/text/words.hpp"

namespace lbm::io::text {
namespace {

/// A comma parts the columns only in a row with nothing else to do it, and never within quotes.
Words columns_of(std::string_view row) {
  const std::size_t strong = row.find_first_of(";\t|");
  const char separator = strong != std::string_view::npos          ? row[strong]
                         : row.find(',') != std::string_view::npos ? ','
                                                                   : ' ';
  Words columns{""};
  bool quoted = false;
  for (const char c : row) {
    if (c == '"') {
      quoted = !quoted;
    } else if (c == separator && !quoted) {
      columns.emplace_back();
    } else {
      columns.back() += c;
    }
  }
  for (std::string& column : columns) column = std::string(trimmed(column));
  std::erase(columns, "");
  return columns;
}

bool starts_like_number(const std::string& column) {
  const std::size_t digit = column.find_first_not_of("+-.,\u2212");
  return digit != std::string::npos && is_digit(column[digit]);
}

/// Titles end with the last row of words alone, so that a bad first row is not skipped as one.
std::size_t count_title_rows(const std::vector<Words>& rows) {
  std::size_t titles = 0;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    if (rows[i].empty()) continue;
    if (starts_like_number(rows[i].front())) break;
    if (std::none_of(rows[i].begin(), rows[i].end(), starts_like_number)) titles = i + 1;
  }
  return titles;
}

/// A spreadsheet's errors, such as #N/A and #DIV/0!, are no comments.
std::string_view without_comment(std::string_view row) {
  const std::size_t hash = row.find('#');
  if (hash == std::string_view::npos) return row;
  const std::string_view word = row.substr(hash, row.find_first_of(" ,;\t", hash) - hash);
  const bool is_error = word == "#N/A" || word.ends_with('!') || word.ends_with('?');
  return is_error ? row : row.substr(0, hash);
}

/// Whether a row of titles has the time second, as in "flow, Time (s)".
bool has_time_second(const Words& titles) {
  const auto is_time = [](const std::string& title) {
    return is_among(lower_case(title.substr(0, title.find_first_of(" ([/"))), {"t", "time"});
  };
  return titles.size() == 2 && is_time(titles[1]) && !is_time(titles[0]);
}

/// Whether its one comma or point could part thousands, as in 1,000 or -12.500.
bool could_be_thousands(std::string_view number) {
  const std::string_view digits =
      number.substr(std::min(number.find_first_of("0123456789.,"), number.size()));
  const std::size_t mark = digits.find_first_of(".,");
  return mark >= 1 && mark <= 3 && digits.size() == mark + 4 && digits.front() != '0' &&
         std::ranges::count_if(digits, is_digit) == mark + 3;
}

/// Weighs whether a table's commas or points are decimal marks, as which they are read.
class MarkEvidence {
 public:
  void add(const std::string& number, std::size_t line, int column) {
    if (number.find_first_of(".,") == std::string::npos) {
      has_whole_[column] = true;
    } else if (!could_be_thousands(number)) {
      is_decimal_ = true;
    } else {
      if (line_ == 0) first_ = number, line_ = line;
      is_padded_[column] = is_padded_[column] || number.ends_with('0');
    }
  }

  std::size_t line() const { return line_; }

  /// Both readings of the first number in doubt.
  std::optional<std::string> ambiguity() const {
    if (line_ == 0 || is_decimal_) return std::nullopt;
    // Three digits after a point are usual, but no format writes both 0 and 1.000 in one column.
    const bool is_mixed = (has_whole_[0] && is_padded_[0]) || (has_whole_[1] && is_padded_[1]);
    if (first_.find('.') != std::string::npos && !is_mixed) return std::nullopt;
    std::string decimal = first_;
    std::ranges::replace(decimal, ',', '.');
    std::string whole = decimal;
    std::erase(whole, '.');
    const double value = to_number(decimal).value_or(0);
    return fmt::format(
        "{} is read as {}, but may mean {}. If it does, remove the thousands separators; if not, "
        "write it with a fourth decimal",
        first_, value == std::floor(value) ? fmt::format("{:.1f}", value) : fmt::to_string(value),
        whole);
  }

 private:
  std::string first_;
  std::size_t line_ = 0;
  bool is_decimal_ = false;
  std::array<bool, 2> has_whole_{};
  std::array<bool, 2> is_padded_{};
};

}  // namespace

Waveform parse_waveform(const std::string& bytes, const std::string& name) {
  const std::string whole = decoded(bytes, name);
  std::vector<Words> rows;
  for (const std::string_view row : split(whole, '\n'))
    rows.push_back(columns_of(trimmed(without_comment(row))));
  Waveform table;
  std::size_t line = count_title_rows(rows);
  const bool looks_swapped = line > 0 && has_time_second(rows[line - 1]);
  const std::string swap_advice =
      "the titles put the time second, but the first column is read as the time; swap the columns";
  if (looks_swapped) table.warnings.push_back(fmt::format("{}:{}: {}.", name, line, swap_advice));
  bool points = false;
  bool commas = false;
  MarkEvidence marks;
  const auto fail = [&](const std::string& cause) {
    throw InputError(fmt::format("{}:{}: {}", name, line, cause));
  };
  const auto number = [&](const std::string& column) {
    points |= column.find('.') != std::string::npos;
    commas |= column.find(',') != std::string::npos;
    if (points && commas) fail("numbers have both points and commas; remove thousands separators");
    std::string plain = column;
    std::replace(plain.begin(), plain.end(), ',', '.');
    const auto value = to_number(plain);
    if (!value)
      fail(excerpt(column) + " is not a number; write one like 0.25, or start a comment with #");
    return value.value_or(0);
  };
  while (line < rows.size()) {
    const Words& columns = rows[line++];
    if (columns.empty()) continue;
    if (columns.size() != 2) {
      fail(
          fmt::format("the row has {} values; give a time and a factor, parted by a semicolon if "
                      "they have decimal commas",
                      columns.size()));
    }
    const double time = number(columns[0]);
    marks.add(columns[0], line, 0);
    if (!table.times.empty() && time <= table.times.back()) {
      if (looks_swapped) fail(swap_advice);
      const std::optional<std::string> ambiguity = marks.ambiguity();
      fail(fmt::format("the time {} does not come after {}; sort the rows and drop repeats{}", time,
                       table.times.back(), ambiguity ? ". Note that " + *ambiguity : ""));
    }
    table.times.push_back(time);
    table.values.push_back(number(columns[1]));
    marks.add(columns[1], line, 1);
  }
  if (table.times.size() < 2) {
    throw InputError(name + ": fewer than two rows of numbers; give rows of time,factor");
  }
  if (const std::optional<std::string> ambiguity = marks.ambiguity()) {
    table.warnings.push_back(fmt::format("{}:{}: {}.", name, marks.line(), *ambiguity));
  }
  return table;
}

}  // namespace lbm::io::text
