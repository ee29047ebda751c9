#include "io/pictures/film.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>

#include "comm/failure.hpp"
#include "io/files/files.hpp"
#include "io/pictures/canvas.hpp"

namespace lbm::io {
namespace {

bool needs_ffmpeg(const std::filesystem::path& file) {
  return file.extension().string().ends_with('4');
}

/// With no shell between, so that a file's name stays a name.
bool ffmpeg_succeeds(std::vector<std::string> words) {
  words.insert(words.begin(), {"ffmpeg", "-nostdin", "-loglevel", "error"});
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  pid_t child = 0;
  if (posix_spawnp(&child, "ffmpeg", nullptr, nullptr, pointers.data(), environ) != 0) return false;
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  return status == 0;
}

std::string big_endian(std::initializer_list<std::size_t> numbers, int bytes = 4) {
  std::string text;
  for (const std::size_t number : numbers) {
    for (int byte = bytes - 1; byte >= 0; --byte) text += static_cast<char>(number >> 8 * byte);
  }
  return text;
}

std::string png_chunk(const std::string& type, std::string_view data) {
  const std::string content = type + std::string(data);
  return big_endian({data.size()}) + content +
         big_endian({crc32_z(0, reinterpret_cast<const Bytef*>(content.data()), content.size())});
}

constexpr std::size_t png_signature_bytes = 8;

/// The data of all a file's chunks of one type.
std::string png_data(std::string_view file, std::string_view type) {
  std::string data;
  for (file.remove_prefix(png_signature_bytes); !file.empty();) {
    std::size_t length = 0;
    for (const char byte : file.substr(0, 4))
      length = length << 8 | static_cast<std::uint8_t>(byte);
    if (file.substr(4, 4) == type) data += file.substr(8, length);
    file.remove_prefix(length + 12);
  }
  return data;
}

/// Slices differ in width with their labels, and video needs even sides.
Canvas blank_frame(std::span<const std::filesystem::path> frames) {
  int width = 0;
  int height = 0;
  for (const std::filesystem::path& file : frames) {
    const Canvas frame = Canvas::read_png(file);
    width = std::max(width, frame.width());
    height = std::max(height, frame.height());
  }
  return {width + width % 2, height + height % 2};
}

// W3C, Portable Network Graphics, third edition: acTL, fcTL and fdAT. libpng does not write them.
void write_animated_png(const std::filesystem::path& file,
                        std::span<const std::filesystem::path> frames, bool quick) {
  const Canvas blank = blank_frame(frames);
  const std::size_t frames_a_second = std::clamp<std::size_t>(frames.size() / 4, 2, 25);
  const Descriptor film(file, O_WRONLY | O_CREAT | O_TRUNC);
  std::size_t sequence = 0;
  for (const std::filesystem::path& name : frames) {
    Canvas frame = blank;
    frame.paste(0, 0, Canvas::read_png(name));
    const std::string png = frame.png(quick);
    const std::string header = png_data(png, "IHDR");
    const bool is_first = sequence == 0;
    if (is_first) {
      film.write(png.substr(0, png_signature_bytes) + png_chunk("IHDR", header) +
                 png_chunk("acTL", big_endian({frames.size(), 0})));
    }
    film.write(png_chunk("fcTL", big_endian({sequence++}) + header.substr(0, 8) +
                                     big_endian({0, 0}) + big_endian({1, frames_a_second, 0}, 2)));
    const std::string pixels = png_data(png, "IDAT");
    film.write(is_first ? png_chunk("IDAT", pixels)
                        : png_chunk("fdAT", big_endian({sequence++}) + pixels));
  }
  film.write(png_chunk("IEND", ""));
  film.sync();
}

}  // namespace

std::optional<std::string> film_objection(const std::filesystem::path& file) {
  if (!needs_ffmpeg(file) || ffmpeg_succeeds({"-f", "lavfi", "-i", "color=size=16x16", "-frames:v",
                                              "1", "-f", "null", "-"}))
    return std::nullopt;
  return "an MP4 needs ffmpeg, and there is none on the PATH that works. Install it (apt-get "
         "install "
         "ffmpeg), or end the name with .png for an animated PNG";
}

void write_film(const std::filesystem::path& file, std::span<const std::filesystem::path> frames) {
  const std::string partial = partial_name(file);
  if (!needs_ffmpeg(file)) {
    write_animated_png(partial, frames, false);
    return publish(file);
  }
  // The next run removes a file of this name, should this one be killed.
  const std::string source = partial + ".0";
  write_animated_png(source, frames, true);
  const bool is_made = ffmpeg_succeeds({"-y", "-f", "apng", "-i", "file:" + source, "-pix_fmt",
                                        "yuv420p", "-f", "mp4", "file:" + partial});
  ::unlink(source.c_str());
  if (!is_made) throw Failure("ffmpeg has failed; see its message above.");
  publish(file);
}

}  // namespace lbm::io
