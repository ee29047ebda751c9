#pragma once

#include <string>
#include <vector>

#include "io/pictures/canvas.hpp"

// What tells a picture's reader its numbers: ticks, colours and the bar that joins them.
namespace lbm::io {

/// The smallest step between ticks that is 1, 2 or 5 times a power of ten and at least `least`.
double round_step(double least);

struct AxisTick {
  static constexpr int length = 4;

  int pixel = 0;
  std::string label;

  int label_width() const { return Canvas::width_of(label); }
};

/// Round values, at least `gap` pixels apart.
std::vector<AxisTick> axis_ticks(double low, double high, int pixels, int gap);
int widest_label(const std::vector<AxisTick>& ticks);

/// For a share from 0 to 1: from blue to red if `centred`, else from dark to bright.
Colour colour_at(double share, bool centred);

struct ColourBar {
  double low = 0;
  double high = 1;
  bool centred = false;
};

/// For values with these extremes, which may be equal or, with no values, reversed.
std::array<double, 2> colour_bar_ends(double low, double high, bool symmetric);

/// With its labels.
int colour_bar_width(int height, const ColourBar& bar);
void draw_colour_bar(Canvas& canvas, int left, int top, int height, const ColourBar& bar);

}  // namespace lbm::io
