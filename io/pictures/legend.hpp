#pragma once

#include <string>
#include <utility>
#include <vector>

#include "io/pictures/scales.hpp"

namespace lbm::io {

/// The words and scales of a picture in 3D.
struct Legend {
  std::string title;
  std::vector<std::pair<std::string, ColourBar>> bars;
  std::array<std::array<double, 2>, 3> axes{};  ///< Unit vectors as seen: to the right, and up.
};

/// The part of such a picture that its legend leaves free: left, top, right and bottom.
std::array<int, 4> free_area(const std::array<int, 2>& size, bool has_bars);

void draw_legend(const Legend& legend, Canvas& picture);

}  // namespace lbm::io
