#include "io/case/text/encoding.hpp"

#include <fmt/format.h>
#include <iconv.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <memory>

#include "comm/failure.hpp"
#include "io/case/text/words.hpp"

namespace lbm::io::text {
namespace {

/// None if the bytes are not valid in the first encoding.
std::optional<std::string> recoded(std::string bytes, const char* from, const char* to = "UTF-8") {
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<std::intptr_t>(opened) == -1) return std::nullopt;
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);

  std::string result(3 * bytes.size(), '\0');
  char* in = bytes.data();
  char* out = result.data();
  std::size_t unread = bytes.size();
  std::size_t room = result.size();
  iconv(converter.get(), &in, &unread, &out, &room);
  if (unread != 0) return std::nullopt;
  result.resize(result.size() - room);
  return result;
}

/// By the byte-order mark, or else by the zeros around the first character, as YAML 1.2 does.
const char* wide_encoding(std::string_view bytes) {
  using namespace std::string_view_literals;
  if (bytes.size() < 2) return nullptr;
  if (bytes.starts_with("\0\0"sv)) return "UTF-32BE";
  if (bytes.starts_with("\xfe\xff") || bytes[0] == 0) return "UTF-16BE";
  if (!bytes.starts_with("\xff\xfe") && bytes[1] != 0) return nullptr;
  return bytes.substr(2).starts_with("\0\0"sv) ? "UTF-32LE" : "UTF-16LE";
}

std::string similar_file_hint(const std::filesystem::path& file) {
  std::error_code error;
  Words names;
  for (std::filesystem::directory_iterator entry(file.has_parent_path() ? file.parent_path() : ".",
                                                 error);
       !error && entry != std::filesystem::directory_iterator() && names.size() < 1000;
       entry.increment(error)) {
    if (entry->path().has_extension()) names.push_back(entry->path().filename().string());
  }
  std::sort(names.begin(), names.end());
  const auto match = closest(file.filename().string(), names);
  return match ? "did you mean " + in_quotes(*match) + "?" : "check the path";
}

}  // namespace

std::optional<std::string> file_objection(const std::filesystem::path& file) {
  std::error_code error;
  const std::filesystem::file_status status = std::filesystem::status(file, error);
  if (status.type() == std::filesystem::file_type::not_found) {
    return "there is no such file; " + similar_file_hint(file);
  }
  if (error) return error.message() + "; check the path";
  if (is_directory(status)) return "this is a folder; name a file in it";
  if (access(file.c_str(), R_OK) != 0) return "you may not read this file; change its permissions";
  return std::nullopt;
}

std::string bytes_of(const std::filesystem::path& file) {
  if (const auto objection = file_objection(file)) {
    throw InputError(file.string() + ": " + *objection);
  }
  std::ifstream in(file, std::ios::binary);
  std::string bytes;
  std::string piece(1 << 16, '\0');
  while (in && bytes.size() <= most_bytes) {
    in.read(piece.data(), static_cast<std::streamsize>(piece.size()));
    bytes.append(piece, 0, in.gcount());
  }
  if (!in && !in.eof()) throw InputError(file.string() + ": reading failed; check the disk");
  return bytes;
}

bool is_utf8(const std::string& bytes) {
  return std::all_of(bytes.begin(), bytes.end(), [](char c) { return (c & 0x80) == 0; }) ||
         recoded(bytes, "UTF-8", "UTF-8").has_value();
}

std::string decoded(const std::string& bytes, const std::string& name) {
  if (bytes.size() > most_bytes) {
    throw InputError(fmt::format("{}: larger than the limit of {} MiB; is this the right file?",
                                 name, most_bytes >> 20));
  }
  constexpr std::string_view mark = "\xef\xbb\xbf";
  std::optional<std::string> unicode = bytes.substr(bytes.starts_with(mark) ? mark.size() : 0);
  if (const char* encoding = wide_encoding(bytes)) {
    unicode = recoded(bytes, encoding);
  } else if (!is_utf8(*unicode)) {
    unicode = recoded(*unicode, "WINDOWS-1252");
  }
  if (!unicode) throw InputError(name + ": not text in a known encoding; save it as UTF-8");

  std::string_view rest = *unicode;
  while (rest.starts_with(mark)) rest.remove_prefix(mark.size());
  if (rest.ends_with('\x1a')) rest.remove_suffix(1);  // DOS marks the end of a file.
  std::string result;
  char previous = 0;
  for (const char c : rest) {
    if (static_cast<unsigned char>(c) < 0x20 && c != '\n' && c != '\r' && c != '\t') {
      throw InputError(
          fmt::format("{}:{}: holds the control character {:#04x}; save it as plain text", name,
                      std::count(result.begin(), result.end(), '\n') + 1, static_cast<int>(c)));
    }
    if (c != '\n' || previous != '\r') result += c == '\r' ? '\n' : c;
    previous = c;
  }
  return result;
}

}  // namespace lbm::io::text
