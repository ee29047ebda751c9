#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "io/pictures/canvas.hpp"

namespace lbm::io {

struct PictureAxis {
  std::string name;
  double low = 0;  ///< Where the first sample's outer edge lies.
  double high = 1;
  int samples = 1;
};

/// Lines and a label over a picture, in the units of its axes.
struct PictureMark {
  using Point = std::array<double, 2>;
  std::vector<std::array<Point, 2>> lines;
  std::string label;
  Point place{};
};

/// A quantity on a plane.
struct Picture {
  std::string title;
  PictureAxis across;
  PictureAxis up;
  std::vector<double> values;                  ///< Row by row from the bottom. NaN marks a solid.
  std::optional<std::array<double, 2>> range;  ///< Of the colours; none means that of the values.
  bool centred = false;  ///< Blue to red, and without `range` symmetric about zero.
  double offset = 0;     ///< The values are only as noisy as they are far from this.
  std::vector<PictureMark> marks;
};

/// With its title, axes and colour bar.
Canvas draw_picture(const Picture& picture);

/// Two abreast, under a heading.
Canvas arrange_views(const std::string& heading, const std::vector<Canvas>& views);

}  // namespace lbm::io
