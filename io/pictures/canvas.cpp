#include "io/pictures/canvas.hpp"

#include <png.h>

#include <algorithm>
#include <cmath>
#include <string>

#include "comm/failure.hpp"
#include "io/files/files.hpp"
#include "io/pictures/glyphs.hpp"

namespace lbm::io {

namespace {

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }

}  // namespace

Canvas::Canvas(int width, int height, Colour background)
    : width_(width),
      height_(height),
      pixels_(static_cast<std::size_t>(width) * height, background) {}

void Canvas::set(int x, int y, Colour colour) {
  if (x < 0 || x >= width_ || y < 0 || y >= height_) return;
  pixels_[static_cast<std::size_t>(y) * width_ + x] = colour;
}

void Canvas::fill(int x, int y, int width, int height, Colour colour) {
  for (int row = y; row < y + height; ++row) {
    for (int column = x; column < x + width; ++column) set(column, row, colour);
  }
}

void Canvas::text(int x, int y, std::string_view text, Colour colour) {
  for (const char letter : text) {
    if (!starts_character(letter)) continue;
    const std::string_view glyph = glyphs.at((letter >= ' ' && letter <= '~' ? letter : '?') - ' ');
    for (int row = 0; row < letter_height; ++row) {
      const int bits = std::stoi(std::string(glyph.substr(2 * row, 2)), nullptr, 16);
      for (int column = 0; column < letter_width; ++column) {
        if ((bits << column & 0x80) != 0) set(x + column, y + row, colour);
      }
    }
    x += letter_width;
  }
}

int Canvas::width_of(std::string_view text) {
  return static_cast<int>(std::ranges::count_if(text, starts_character)) * letter_width;
}

void Canvas::line(const std::array<double, 2>& from, const std::array<double, 2>& to, int thickness,
                  Colour colour) {
  const int steps = 1 + static_cast<int>(std::hypot(to[0] - from[0], to[1] - from[1]));
  for (int i = 0; i <= steps; ++i) {
    const auto at = [&](int axis) {
      return static_cast<int>(std::lerp(from[axis], to[axis], 1.0 * i / steps)) - thickness / 2;
    };
    fill(at(0), at(1), thickness, thickness, colour);
  }
}

void Canvas::paste(int x, int y, const Canvas& other, int zoom) {
  auto pixel = other.pixels_.begin();
  for (int row = 0; row < other.height_; ++row) {
    for (int column = 0; column < other.width_; ++column)
      fill(x + column * zoom, y + row * zoom, zoom, zoom, *pixel++);
  }
}

std::string Canvas::png(bool quick) const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  image.flags = quick ? PNG_IMAGE_FLAG_FAST : 0;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0)
    throw Failure(std::string("cannot encode a picture: ") + image.message);
  bytes.resize(size);
  return bytes;
}

void Canvas::write_png(const std::filesystem::path& file, bool quick) const {
  replace_file(file, png(quick));
}

Canvas Canvas::read_png(const std::filesystem::path& file) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  if (png_image_begin_read_from_file(&image, file.c_str()) != 0) {
    image.format = PNG_FORMAT_RGB;
    Canvas canvas(static_cast<int>(image.width), static_cast<int>(image.height));
    if (png_image_finish_read(&image, nullptr, canvas.pixels_.data(), 0, nullptr) != 0)
      return canvas;
  }
  throw Failure("cannot read " + file.string() + ": " + image.message + ". Remove that picture.");
}

}  // namespace lbm::io
