#pragma once

#include <charconv>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// The text in meshes and in images' headers, which binary data may follow.
namespace lbm::io {

/// Goes through lines that end with LF, CRLF or CR.
class Lines {
 public:
  /// Skips a byte-order mark. `name` starts each complaint.
  Lines(std::string_view text, std::string name);

  /// Without its end. None after the last.
  std::optional<std::string_view> next();

  int number() const { return number_; }

  /// Where the next line starts.
  std::size_t offset() const { return offset_; }

  /// Throws an InputError that names the last line.
  [[noreturn]] void fail(const std::string& cause_and_remedy) const;

 private:
  std::string_view text_;
  std::string name_;
  std::size_t offset_ = 0;
  int number_ = 0;
  bool ends_with_cr_ = false;  ///< The first line does, so an LF after a CR is data.
};

/// What lies between runs of separators.
std::vector<std::string_view> words_in(std::string_view line, std::string_view separators = " \t");

/// Short, in quotes, and safe to print whatever the bytes are.
std::string quoted_bytes(std::string_view word);

/// None unless the whole word is one such number.
template <typename Number>
std::optional<Number> number_in(std::string_view word) {
  if (word.starts_with('+')) word.remove_prefix(1);
  Number value{};
  const auto [stop, error] = std::from_chars(word.data(), word.data() + word.size(), value);
  if (error != std::errc{} || stop != word.data() + word.size()) return std::nullopt;
  return value;
}

}  // namespace lbm::io
