#include "io/pictures/scales.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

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

constexpr int colour_strip_width = 18;
constexpr int colour_tick_gap = 32;

}  // namespace

double round_step(double least) {
  const double decade = std::pow(10, std::floor(std::log10(least)));
  const double ratio = least / decade;
  return decade * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
}

std::vector<AxisTick> axis_ticks(double low, double high, int pixels, int gap) {
  const double least = (high - low) * std::min(1.0, static_cast<double>(gap) / pixels);
  if (!std::isnormal(least) || least < 0) return {};
  const double step = round_step(least);
  const int digits =
      std::clamp(2 + static_cast<int>(std::log10(std::max(-low, high) / step)), 6, 15);
  std::vector<AxisTick> ticks;
  const double first = std::ceil(low / step - 1e-6);
  for (int count = 0; count <= pixels / gap; ++count) {
    const double value = (first + count) * step;
    if (value > high + 1e-6 * step) break;
    ticks.push_back({static_cast<int>(std::lround((value - low) / (high - low) * (pixels - 1))),
                     fmt::format("{:.{}g}", value + 0.0, digits)});
  }
  return ticks;
}

int widest_label(const std::vector<AxisTick>& ticks) {
  int width = Canvas::letter_width;
  for (const AxisTick& tick : ticks) width = std::max(width, tick.label_width());
  return width;
}

Colour colour_at(double share, bool centred) {
  const ColourScale& scale = centred ? centred_colours : rising_colours;
  const double place = std::clamp(std::isnan(share) ? 0.5 : share, 0.0, 1.0) * (scale.size() - 1);
  const std::size_t below = std::min(static_cast<std::size_t>(place), scale.size() - 2);
  Colour colour{};
  for (int channel = 0; channel < 3; ++channel) {
    colour[channel] =
        std::lround(std::lerp(scale[below][channel], scale[below + 1][channel], place - below));
  }
  return colour;
}

std::array<double, 2> colour_bar_ends(double low, double high, bool symmetric) {
  if (low > high) return {0, 1};
  if (symmetric) {
    high = std::max(-low, high);
    low = -high;
  }
  const double least_width = low == 0 && high == 0 ? 1 : 1e-4 * std::abs(high);
  if (high - low >= least_width) return {low, high};
  return symmetric ? std::array{-1.0, 1.0} : std::array{low, low + least_width};
}

int colour_bar_width(int height, const ColourBar& bar) {
  return colour_strip_width + 2 * AxisTick::length +
         widest_label(axis_ticks(bar.low, bar.high, height, colour_tick_gap));
}

void draw_colour_bar(Canvas& canvas, int left, int top, int height, const ColourBar& bar) {
  canvas.fill(left - 1, top - 1, colour_strip_width + 2, height + 2, Canvas::ink);
  for (int row = 0; row < height; ++row)
    canvas.fill(left, top + row, colour_strip_width, 1,
                colour_at(1 - row / (height - 1.0), bar.centred));
  const int right = left + colour_strip_width;
  for (const AxisTick& mark : axis_ticks(bar.low, bar.high, height, colour_tick_gap)) {
    const int y = top + height - 1 - mark.pixel;
    canvas.fill(right, y, AxisTick::length + 1, 1, Canvas::ink);
    canvas.text(right + 2 * AxisTick::length, y - Canvas::letter_height / 2, mark.label);
  }
}

}  // namespace lbm::io
