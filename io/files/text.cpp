#include "io/files/text.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <array>

namespace lbm::io {
namespace {

bool is_control_byte(unsigned char byte) { return byte < 0x20 || byte == 0x7f; }

/// The bytes of the first character, or 0 if it is not UTF-8 (RFC 3629) or XML forbids it.
std::size_t utf8_character_size(std::string_view text) {
  const auto lead = static_cast<unsigned char>(text.front());
  if (lead < 0x80) return 1;
  const std::size_t size = lead >= 0xf0 ? 4 : lead >= 0xe0 ? 3 : 2;
  if (lead < 0xc2 || lead > 0xf4 || text.size() < size) return 0;
  std::uint32_t code = lead & (0x7fU >> size);
  for (const char byte : text.substr(1, size - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | (byte & 0x3f);
  }
  constexpr std::array<std::uint32_t, 5> least{0, 0, 0x80, 0x800, 0x10000};
  const bool reserved = (code >= 0xd800 && code < 0xe000) || code == 0xfffe || code == 0xffff;
  return code < least.at(size) || code > 0x10ffff || reserved ? 0 : size;
}

}  // namespace

std::string escape_xml(std::string_view text) {
  constexpr std::string_view special = "&<>\"'";
  constexpr std::array<std::string_view, 5> entities{"&amp;", "&lt;", "&gt;", "&quot;", "&#39;"};
  std::string result;
  while (!text.empty()) {
    const char first = text.front();
    const std::size_t size = utf8_character_size(text);
    if (const std::size_t found = special.find(first); found != std::string_view::npos) {
      result += entities.at(found);
    } else if (size == 0 || (is_control_byte(first) && first != '\n' && first != '\t')) {
      result += "\uFFFD";
    } else {
      result += text.substr(0, size);
    }
    text.remove_prefix(size == 0 ? 1 : size);
  }
  return result;
}

std::string csv_field(std::string_view text) {
  std::string field = text.find_first_of("=+-@") == 0 ? "'" : "";
  for (const char letter : text) {
    // A header stays one line, so that line-based tools can skip it.
    field += is_control_byte(letter) ? ' ' : letter;
    if (letter == '"') field += '"';
  }
  return field.find_first_of(",;\"") == std::string::npos ? field : '"' + field + '"';
}

double with_digits(double value, int digits) {
  return std::stod(fmt::format("{:.{}g}", value, digits));
}

std::string safe_file_name(std::string_view name) {
  constexpr std::size_t longest = 160;
  std::string result;
  for (std::size_t at = 0; at < name.size();) {
    if (result.size() > longest) {
      return fmt::format("{}%-{:016x}", result, XXH3_64bits(name.data(), name.size()));
    }
    const char letter = name[at];
    const std::size_t size = utf8_character_size(name.substr(at));
    const bool inner = at > 0 && at + 1 < name.size();
    const bool plain = (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
                       (letter >= '0' && letter <= '9') || letter == '_' || letter == '-' ||
                       (inner && (letter == '.' || letter == ' '));
    if (plain || size > 1) {
      result += name.substr(at, size);
      at += size;
    } else {
      result += fmt::format("%{:02X}", static_cast<unsigned char>(letter));
      ++at;
    }
  }
  return result.empty() ? "%" : result;
}

std::string printable(std::string_view text) {
  std::string result;
  for (const char letter : text) {
    if (is_control_byte(letter) && letter != '\n') {
      result += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter));
    } else {
      result += letter;
    }
  }
  return result;
}

std::string padded_step(std::int64_t step) { return fmt::format("{:09}", step); }

std::string bytes_text(double bytes) {
  constexpr std::array<const char*, 6> units{"bytes", "KiB", "MiB", "GiB", "TiB", "PiB"};
  std::size_t unit = 0;
  for (; bytes >= 1024 && unit + 1 < units.size(); ++unit) bytes /= 1024;
  return fmt::format("{:.{}f} {}", bytes, unit == 0 ? 0 : 1, units.at(unit));
}

}  // namespace lbm::io
