#include "io/pictures/legend.hpp"

#include <algorithm>

namespace lbm::io {
namespace {

constexpr int legend_margin = 10;
constexpr int caption_height = Canvas::letter_height + legend_margin;

/// The letters have one size, so a large picture doubles them. A small one has no room for any.
int legend_zoom(const std::array<int, 2>& size) {
  return size[0] < 320 || size[1] < 240 ? 0 : std::max(1, std::min(size[0] / 800, size[1] / 500));
}

Canvas bar_panel(const std::string& name, const ColourBar& bar, int height) {
  const int width = std::max(Canvas::width_of(name), colour_bar_width(height, bar));
  Canvas panel(width + 2 * legend_margin, height + caption_height + 2 * legend_margin);
  panel.text(legend_margin, legend_margin / 2, name);
  draw_colour_bar(panel, legend_margin, caption_height + legend_margin / 2, height, bar);
  return panel;
}

Canvas axes_panel(const Legend& legend) {
  constexpr int half = 32;
  Canvas panel(2 * half, 2 * half);
  for (int axis = 0; axis < 3; ++axis) {
    const auto along = [&](double pixels) {
      return std::array{half + pixels * legend.axes[axis][0], half - pixels * legend.axes[axis][1]};
    };
    panel.line(along(0), along(16), 1, Canvas::ink);
    const auto [x, y] = along(25);
    panel.text(static_cast<int>(x) - Canvas::letter_width / 2,
               static_cast<int>(y) - Canvas::letter_height / 2, std::string(1, "xyz"[axis]));
  }
  return panel;
}

}  // namespace

std::array<int, 4> free_area(const std::array<int, 2>& size, bool has_bars) {
  const int zoom = legend_zoom(size);
  const int margin = 2 + zoom * legend_margin;
  return {margin, margin + zoom * caption_height, size[0] - margin - (has_bars ? zoom * 90 : 0),
          size[1] - margin};
}

void draw_legend(const Legend& legend, Canvas& picture) {
  const int zoom = legend_zoom({picture.width(), picture.height()});
  if (zoom == 0) return;
  const Canvas axes = axes_panel(legend);
  picture.paste(0, picture.height() - zoom * axes.height(), axes, zoom);
  const int room = picture.height() / zoom - caption_height;
  const int height =
      std::min(220, room / std::max(2, static_cast<int>(legend.bars.size())) - 2 * caption_height);
  int bottom = picture.height();
  for (const auto& [name, bar] : legend.bars) {
    const Canvas panel = bar_panel(name, bar, height);
    bottom -= zoom * panel.height();
    picture.paste(picture.width() - zoom * panel.width(), bottom, panel, zoom);
  }
  // Parts that would be cut off are left out whole, so that no number loses digits.
  std::string words = legend.title;
  while (zoom * (Canvas::width_of(words) + legend_margin) > picture.width())
    words.erase(words.find(',') == std::string::npos ? 0 : words.rfind(','));
  Canvas title(Canvas::width_of(words) + 2 * legend_margin, caption_height);
  title.text(legend_margin, legend_margin * 2 / 3, words);
  picture.paste(0, 0, title, zoom);
}

}  // namespace lbm::io
