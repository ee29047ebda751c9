#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

// Plain files, with every error turned into a Failure that names the file and the cause.
namespace lbm::io {

/// Throws the Failure for an errno value met while writing `file`.
[[noreturn]] void fail_to_write(const std::filesystem::path& file, int error);

/// An open file or folder.
class Descriptor {
 public:
  /// `flags` are those of open(2).
  Descriptor(std::filesystem::path file, int flags);
  ~Descriptor();
  Descriptor(const Descriptor&) = delete;
  Descriptor& operator=(const Descriptor&) = delete;

  int number() const { return number_; }
  void write(std::string_view bytes) const;

  /// Returns once what was written is on the disk.
  void sync() const;

 private:
  std::filesystem::path file_;
  int number_ = -1;
};

/// The name that a file has until it is whole.
std::filesystem::path partial_name(const std::filesystem::path& file);

/// Gives a whole file its real name, in place of any older one.
void publish(const std::filesystem::path& file);

/// Readers see the old content or the new, never a part. Makes the folder if it is missing.
void replace_file(const std::filesystem::path& file, std::string_view bytes);

/// Makes a folder and its parents, if they are missing.
void make_folder(const std::filesystem::path& folder);

/// None if the file cannot be opened.
std::optional<std::string> file_content(const std::filesystem::path& file);

}  // namespace lbm::io
