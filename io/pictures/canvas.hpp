#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace lbm::io {

/// Red, green and blue.
using Colour = std::array<std::uint8_t, 3>;

/// Pixels counted from the top left. Whatever is drawn beyond the edges is cut off.
class Canvas {
 public:
  static constexpr int letter_width = 8;
  static constexpr int letter_height = 13;
  static constexpr Colour white{255, 255, 255};
  static constexpr Colour ink{30, 30, 30};

  Canvas(int width, int height, Colour background = white);

  int width() const { return width_; }
  int height() const { return height_; }

  void set(int x, int y, Colour colour);
  void fill(int x, int y, int width, int height, Colour colour);

  /// One line from its top left corner. A character beyond ASCII shows as "?".
  void text(int x, int y, std::string_view text, Colour colour = ink);

  static int width_of(std::string_view text);

  void line(const std::array<double, 2>& from, const std::array<double, 2>& to, int thickness,
            Colour colour);

  /// With each of its pixels `zoom` times as wide.
  void paste(int x, int y, const Canvas& other, int zoom = 1);

  /// Row by row from the top.
  std::span<Colour> pixels() { return pixels_; }

  /// A quick one is a little larger.
  std::string png(bool quick = false) const;

  /// Replaces the file in one step. Throws Failure.
  void write_png(const std::filesystem::path& file, bool quick = false) const;

  /// Throws Failure.
  static Canvas read_png(const std::filesystem::path& file);

 private:
  int width_;
  int height_;
  std::vector<Colour> pixels_;
};

}  // namespace lbm::io
