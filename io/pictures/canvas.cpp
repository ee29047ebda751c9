#include "io/pictures/canvas.hpp"

#include <png.h>

#include <string>

#include "comm/failure.hpp"
#include "io/files/files.hpp"
#include "io/pictures/glyphs.hpp"

namespace lbm::io {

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
    const bool continues_a_character = (letter & 0xc0) == 0x80;
    if (continues_a_character) continue;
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

void Canvas::paste(int x, int y, const Canvas& other) {
  auto pixel = other.pixels_.begin();
  for (int row = 0; row < other.height_; ++row) {
    for (int column = 0; column < other.width_; ++column) set(x + column, y + row, *pixel++);
  }
}

void Canvas::write_png(const std::filesystem::path& file) const {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  image.width = width_;
  image.height = height_;
  image.format = PNG_FORMAT_RGB;
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, pixels_.data(), 0, nullptr) == 0) {
    throw Failure("cannot encode " + file.string() + ": " + image.message);
  }
  bytes.resize(size);
  replace_file(file, bytes);
}

}  // namespace lbm::io
