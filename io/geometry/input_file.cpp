#include "io/geometry/input_file.hpp"

#include <algorithm>

#include "comm/failure.hpp"

namespace lbm::io {

void refuse_file(const std::filesystem::path& file, const std::string& cause_and_remedy) {
  throw InputError(file.string() + ": " + cause_and_remedy);
}

std::int64_t size_of_file(const std::filesystem::path& file) {
  std::error_code error;
  const auto bytes = std::filesystem::file_size(file, error);
  if (error) refuse_file(file, error.message() + ". Check the path");
  return static_cast<std::int64_t>(bytes);
}

std::ifstream open_input(const std::filesystem::path& file) {
  std::ifstream stream;
  stream.rdbuf()->pubsetbuf(nullptr, 0);
  stream.open(file, std::ios::binary);
  if (!stream) refuse_file(file, "the file cannot be read. Check its permissions");
  return stream;
}

std::string start_of_file(const std::filesystem::path& file, std::int64_t most) {
  std::string bytes(std::min(size_of_file(file), most), '\0');
  if (!open_input(file).read(bytes.data(), std::ssize(bytes))) {
    refuse_file(file, "reading failed. Check the disk");
  }
  return bytes;
}

}  // namespace lbm::io
