#include "io/pictures/picture.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

namespace lbm::io {
namespace {

using ColourScale = std::array<Colour, 9>;

// Samples of viridis (van der Walt & Smith, CC0), and of Moreland's cool to warm scale.
constexpr ColourScale rising_colours{{{68, 1, 84},
                                      {71, 45, 123},
                                      {59, 82, 139},
                                      {44, 114, 142},
                                      {33, 145, 140},
                                      {40, 174, 128},
                                      {94, 201, 98},
                                      {173, 220, 48},
                                      {253, 231, 37}}};
constexpr ColourScale centred_colours{{{59, 76, 192},
                                       {98, 130, 234},
                                       {141, 176, 254},
                                       {184, 208, 249},
                                       {221, 221, 221},
                                       {245, 196, 173},
                                       {244, 154, 123},
                                       {222, 96, 77},
                                       {180, 4, 38}}};
constexpr Colour solid_colour{105, 105, 105};

Colour colour_at(const ColourScale& scale, double share) {
  const double place = std::clamp(std::isnan(share) ? 0.5 : share, 0.0, 1.0) * (scale.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), scale.size() - 2);
  Colour colour{};
  for (int channel = 0; channel < 3; ++channel) {
    colour[channel] =
        std::lround(std::lerp(scale[below][channel], scale[below + 1][channel], place - below));
  }
  return colour;
}

std::array<double, 2> colour_range(const Picture& picture) {
  if (picture.range) return *picture.range;
  double low = std::numeric_limits<double>::max();
  double high = -low;
  for (const double value : picture.values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) return {0, 1};
  if (picture.centred) {
    high = std::max(-low, high);
    low = -high;
  }
  const double least_width = low == 0 && high == 0 ? 1 : 1e-4 * std::abs(high);
  if (high - low >= least_width) return {low, high};
  return picture.centred ? std::array{-1.0, 1.0} : std::array{low, low + least_width};
}

struct AxisTick {
  int pixel = 0;
  std::string label;

  int label_width() const { return static_cast<int>(label.size()) * Canvas::letter_width; }
};

/// Round values, at least `gap` pixels apart.
std::vector<AxisTick> axis_ticks(double low, double high, int pixels, int gap) {
  const double least = (high - low) * std::min(1.0, static_cast<double>(gap) / pixels);
  if (!std::isnormal(least) || least < 0) return {};
  const double step = round_step(least);
  std::vector<AxisTick> ticks;
  const double first = std::ceil(low / step - 1e-6);
  for (int count = 0; count <= pixels / gap; ++count) {
    const double value = (first + count) * step;
    if (value > high + 1e-6 * step) break;
    ticks.push_back({static_cast<int>(std::lround((value - low) / (high - low) * (pixels - 1))),
                     fmt::format("{:.6g}", value + 0.0)});
  }
  return ticks;
}

int widest_label(const std::vector<AxisTick>& ticks) {
  int width = Canvas::letter_width;
  for (const AxisTick& tick : ticks) width = std::max(width, tick.label_width());
  return width;
}

/// `frame` has the left, top, width and height of the samples. Nothing is drawn beyond it.
void draw_marks(const Picture& picture, const std::array<int, 4>& frame, Canvas& canvas) {
  constexpr Colour colour{255, 90, 0};
  const auto pixel_of = [&](const PictureMark::Point& point) {
    const auto share = [](double value, const PictureAxis& axis) {
      return std::clamp((value - axis.low) / (axis.high - axis.low), 0.0, 1.0);
    };
    return std::array{frame[0] + share(point[0], picture.across) * frame[2],
                      frame[1] + (1 - share(point[1], picture.up)) * frame[3]};
  };
  for (const PictureMark& mark : picture.marks) {
    for (const auto& line : mark.lines) {
      const std::array from = pixel_of(line[0]);
      const std::array to = pixel_of(line[1]);
      const int steps = 1 + static_cast<int>(std::hypot(to[0] - from[0], to[1] - from[1]));
      for (int i = 0; i <= steps; ++i) {
        const auto at = [&](int axis) {
          return static_cast<int>(std::lerp(from[axis], to[axis], 1.0 * i / steps)) - 1;
        };
        canvas.fill(at(0), at(1), 3, 3, colour);
      }
    }
  }
  for (const PictureMark& mark : picture.marks) {
    const int width = static_cast<int>(mark.label.size()) * Canvas::letter_width;
    const int x = std::max(static_cast<int>(pixel_of(mark.place)[0]) - width / 2, 2);
    const int y = static_cast<int>(pixel_of(mark.place)[1]) - Canvas::letter_height / 2;
    canvas.fill(x - 2, y - 1, width + 4, Canvas::letter_height + 2, Canvas::white);
    canvas.text(x, y, mark.label);
  }
}

}  // namespace

double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double ratio = least / decade;
  return decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

Canvas draw_picture(const Picture& picture) {
  const PictureAxis& across = picture.across;
  const PictureAxis& up = picture.up;
  const int zoom = std::max(1, std::min(1100 / across.samples, 700 / up.samples));
  const int width = across.samples * zoom;
  const int height = up.samples * zoom;
  const int bar_height = std::max(height, 160);
  const auto [low, high] = colour_range(picture);
  const ColourScale& scale = picture.centred ? centred_colours : rising_colours;

  constexpr int margin = 12;
  constexpr int tick = 4;
  constexpr int bar_width = 18;
  constexpr int half_line = Canvas::letter_height / 2;
  const auto up_ticks = axis_ticks(up.low, up.high, height, 40);
  const auto bar_ticks = axis_ticks(low, high, bar_height, 32);
  const int left = 3 * margin + widest_label(up_ticks) + 2 * tick;
  const int top = 3 * margin;
  const int bar_left = left + width + 2 * margin;
  const int right = std::max(bar_left + bar_width + 2 * tick + widest_label(bar_ticks),
                             left + static_cast<int>(picture.title.size()) * Canvas::letter_width);
  Canvas canvas(right + margin, top + std::max(height + 4 * margin, bar_height + margin));

  canvas.text(left, margin, picture.title);
  canvas.fill(left - 1, top - 1, width + 2, height + 2, Canvas::ink);
  auto value = picture.values.begin();
  for (int row = up.samples - 1; row >= 0; --row) {
    for (int column = 0; column < across.samples; ++column, ++value) {
      canvas.fill(
          left + column * zoom, top + row * zoom, zoom, zoom,
          std::isnan(*value) ? solid_colour : colour_at(scale, (*value - low) / (high - low)));
    }
  }

  draw_marks(picture, {left, top, width, height}, canvas);
  for (const AxisTick& mark : axis_ticks(across.low, across.high, width, 80)) {
    canvas.fill(left + mark.pixel, top + height, 1, tick + 1, Canvas::ink);
    canvas.text(left + mark.pixel - mark.label_width() / 2, top + height + 2 * tick, mark.label);
  }
  canvas.text(left + width / 2 - tick, top + height + 2 * margin + tick, across.name);
  for (const AxisTick& mark : up_ticks) {
    const int y = top + height - 1 - mark.pixel;
    canvas.fill(left - tick - 1, y, tick, 1, Canvas::ink);
    canvas.text(left - 2 * tick - mark.label_width(), y - half_line, mark.label);
  }
  canvas.text(margin, top + height / 2 - half_line, up.name);

  canvas.fill(bar_left - 1, top - 1, bar_width + 2, bar_height + 2, Canvas::ink);
  for (int row = 0; row < bar_height; ++row) {
    canvas.fill(bar_left, top + row, bar_width, 1, colour_at(scale, 1 - row / (bar_height - 1.0)));
  }
  for (const AxisTick& mark : bar_ticks) {
    const int y = top + bar_height - 1 - mark.pixel;
    canvas.fill(bar_left + bar_width, y, tick + 1, 1, Canvas::ink);
    canvas.text(bar_left + bar_width + 2 * tick, y - half_line, mark.label);
  }
  return canvas;
}

Canvas arrange_views(const std::string& heading, const std::vector<Canvas>& views) {
  constexpr int line = 2 * Canvas::letter_height;
  const std::size_t columns = std::min<std::size_t>(2, views.size());
  int width = 0;
  int height = line;
  for (const Canvas& view : views) width = std::max(width, view.width());
  for (std::size_t i = 0; i < views.size(); i += columns) height += views[i].height();
  Canvas page(width * static_cast<int>(columns), height);
  page.text(12, 10, heading);
  int top = line;
  for (std::size_t i = 0; i < views.size(); ++i) {
    page.paste(static_cast<int>(i % columns) * width, top, views[i]);
    if (i % columns == columns - 1) top += views[i].height();
  }
  return page;
}

}  // namespace lbm::io
