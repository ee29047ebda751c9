#include "io/files/files.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <fstream>
#include <iterator>
#include <system_error>

#include "comm/failure.hpp"

namespace lbm::io {

void fail_to_write(const std::filesystem::path& file, int error) {
  const bool full = error == ENOSPC || error == EDQUOT || error == EFBIG;
  throw Failure(fmt::format("cannot write {}: {}. {}", file.string(),
                            std::generic_category().message(error),
                            full ? "Make room on the disk, then go on with --restart."
                                 : "Check the path and its permissions, or choose another folder "
                                   "with --output."));
}

Descriptor::Descriptor(std::filesystem::path file, int flags)
    : file_(std::move(file)), number_(::open(file_.c_str(), flags | O_CLOEXEC, 0666)) {
  if (number_ < 0) fail_to_write(file_, errno);
}

Descriptor::~Descriptor() { ::close(number_); }

void Descriptor::write(std::string_view bytes) const {
  while (!bytes.empty()) {
    const ssize_t written = ::write(number_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail_to_write(file_, errno);
    if (written > 0) bytes.remove_prefix(written);
  }
}

void Descriptor::sync() const {
  // Some file systems cannot sync a folder.
  if (::fsync(number_) != 0 && errno != EINVAL && errno != ENOTSUP) fail_to_write(file_, errno);
}

std::filesystem::path partial_name(const std::filesystem::path& file) {
  return file.string() + ".partial";
}

void publish(const std::filesystem::path& file) {
  if (::rename(partial_name(file).c_str(), file.c_str()) != 0) fail_to_write(file, errno);
}

void replace_file(const std::filesystem::path& file, std::string_view bytes) {
  make_folder(file.parent_path());
  try {
    const Descriptor partial(partial_name(file), O_WRONLY | O_CREAT | O_TRUNC);
    partial.write(bytes);
    partial.sync();
    publish(file);
  } catch (const Failure&) {
    ::unlink(partial_name(file).c_str());
    throw;
  }
}

void make_folder(const std::filesystem::path& folder) {
  std::error_code error;
  if (!folder.empty()) std::filesystem::create_directories(folder, error);
  if (error) fail_to_write(folder, error.value());
}

std::optional<std::string> file_content(const std::filesystem::path& file) {
  std::error_code error;
  if (!std::filesystem::is_regular_file(file, error)) return std::nullopt;
  std::ifstream stream(file, std::ios::binary);
  if (!stream) return std::nullopt;
  return std::string(std::istreambuf_iterator<char>(stream), {});
}

}  // namespace lbm::io
