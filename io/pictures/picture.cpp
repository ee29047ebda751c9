#include "io/pictures/picture.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "io/pictures/scales.hpp"

namespace lbm::io {
namespace {

constexpr Colour solid_colour{105, 105, 105};

std::array<double, 2> colour_range(const Picture& picture) {
  if (picture.range) return *picture.range;
  double low = std::numeric_limits<double>::max();
  double high = -low;
  for (const double value : picture.values) {
    if (!std::isfinite(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  const auto [from, to] =
      colour_bar_ends(low - picture.offset, high - picture.offset, picture.centred);
  const bool is_kept = from == low - picture.offset && to == high - picture.offset;
  return !is_kept ? std::array{picture.offset + from, picture.offset + to} : std::array{low, high};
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
      canvas.line(pixel_of(line[0]), pixel_of(line[1]), 3, colour);
    }
  }
  for (const PictureMark& mark : picture.marks) {
    const int width = Canvas::width_of(mark.label);
    const int x = std::max(static_cast<int>(pixel_of(mark.place)[0]) - width / 2, 2);
    const int y = static_cast<int>(pixel_of(mark.place)[1]) - Canvas::letter_height / 2;
    canvas.fill(x - 2, y - 1, width + 4, Canvas::letter_height + 2, Canvas::white);
    canvas.text(x, y, mark.label);
  }
}

}  // namespace

Canvas draw_picture(const Picture& picture) {
  const PictureAxis& across = picture.across;
  const PictureAxis& up = picture.up;
  const int zoom = std::max(1, std::min(1100 / across.samples, 700 / up.samples));
  const int width = across.samples * zoom;
  const int height = up.samples * zoom;
  const int bar_height = std::max(height, 160);
  const auto [low, high] = colour_range(picture);

  constexpr int margin = 12;
  constexpr int tick = AxisTick::length;
  constexpr int half_line = Canvas::letter_height / 2;
  const auto up_ticks = axis_ticks(up.low, up.high, height, 40);
  const int left = 3 * margin + widest_label(up_ticks) + 2 * tick;
  const int top = 3 * margin;
  const int bar_left = left + width + 2 * margin;
  const int right = std::max(bar_left + colour_bar_width(bar_height, {low, high}),
                             left + Canvas::width_of(picture.title));
  Canvas canvas(right + margin, top + std::max(height + 4 * margin, bar_height + margin));

  canvas.text(left, margin, picture.title);
  canvas.fill(left - 1, top - 1, width + 2, height + 2, Canvas::ink);
  auto value = picture.values.begin();
  for (int row = up.samples - 1; row >= 0; --row) {
    for (int column = 0; column < across.samples; ++column, ++value) {
      canvas.fill(left + column * zoom, top + row * zoom, zoom, zoom,
                  std::isnan(*value) ? solid_colour
                                     : colour_at((*value - low) / (high - low), picture.centred));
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

  draw_colour_bar(canvas, bar_left, top, bar_height, {low, high, picture.centred});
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
