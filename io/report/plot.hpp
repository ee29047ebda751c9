#pragma once

#include <string>
#include <vector>

namespace lbm::io {

/// Points that are not finite, or not positive on a logarithmic axis, leave a gap.
struct Series {
  std::string name;
  std::vector<double> x;
  std::vector<double> y;
  bool markers = false;
  bool dashed = false;
};

struct PlotAxis {
  std::string label;
  bool logarithmic = false;
  bool from_zero = false;
};

struct Plot {
  std::string title;
  PlotAxis x;
  PlotAxis y;
  std::vector<Series> series;
};

/// A whole SVG image, for a file or for an HTML page. A long series is thinned to its envelope.
std::string plot_svg(const Plot& plot);

}  // namespace lbm::io
