#include "io/report/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "io/files/text.hpp"
#include "io/pictures/scales.hpp"

namespace lbm::io {
namespace {

constexpr int plot_width = 560;
constexpr int frame_left = 84;
constexpr int frame_right = plot_width - 24;
constexpr int frame_top = 32;
constexpr int frame_bottom = 290;
constexpr int legend_line = 18;

// Okabe & Ito's colours, which colour-blind readers can tell apart.
constexpr std::array series_colours{"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                    "#e69f00", "#56b4e9", "#000000"};

/// Maps one axis's values to pixels.
class AxisScale {
 public:
  AxisScale(const Plot& plot, const PlotAxis& axis, std::vector<double> Series::*values, int from,
            int to)
      : logarithmic_(axis.logarithmic), from_(from), to_(to) {
    for (const Series& series : plot.series) {
      for (const double value : series.*values) {
        if (!shows(value)) continue;
        low_ = std::min(low_, linear(value));
        high_ = std::max(high_, linear(value));
      }
    }
    if (low_ > high_) low_ = high_ = 0;
    const double least = 1e-6 * std::max(std::abs(low_), std::abs(high_));
    const bool is_flat = high_ - low_ <= std::max(least, 1e-290);
    const double flat_margin = logarithmic_ || least < 1e-290 ? 1 : 1e3 * least;
    const double margin = is_flat ? flat_margin : 0.04 * (high_ - low_);
    low_ = axis.from_zero && !logarithmic_ && low_ >= 0 ? 0 : low_ - margin;
    high_ += margin;
  }

  bool shows(double value) const { return std::abs(value) < 1e300 && (!logarithmic_ || value > 0); }

  double pixel(double value) const {
    return from_ + (linear(value) - low_) / (high_ - low_) * (to_ - from_);
  }

  std::vector<double> ticks() const {
    std::vector<double> values;
    if (logarithmic_ && high_ - low_ > 0.8) {
      const int stride = static_cast<int>((high_ - low_) / 8) + 1;
      for (int decade = static_cast<int>(std::floor(low_)); decade <= high_; decade += stride) {
        for (const double factor : {1, 2, 5}) {
          const double value = factor * std::pow(10, decade);
          const bool wanted = factor == 1 || high_ - low_ < 2.7;
          if (wanted && linear(value) >= low_ && linear(value) <= high_) values.push_back(value);
        }
      }
      return values;
    }
    const double low = logarithmic_ ? std::pow(10, low_) : low_;
    const double high = logarithmic_ ? std::pow(10, high_) : high_;
    const double step = round_step((high - low) / 7);
    for (int i = 0; i <= 7; ++i) {
      const double value = (std::ceil(low / step) + i) * step;
      if (value <= high) values.push_back(value + 0.0);
    }
    return values;
  }

 private:
  double linear(double value) const { return logarithmic_ ? std::log10(value) : value; }

  bool logarithmic_;
  int from_;
  int to_;
  double low_ = std::numeric_limits<double>::max();
  double high_ = std::numeric_limits<double>::lowest();
};

/// The points to draw: of each stretch of a long series, only the lowest and the highest.
std::vector<std::size_t> envelope_of(const Series& series) {
  const std::size_t count = std::min(series.x.size(), series.y.size());
  const std::size_t stretch = count / 1000 + 1;
  std::vector<std::size_t> kept;
  for (std::size_t first = 0; first < count; first += stretch) {
    const double* y = series.y.data();
    const auto [low, high] = std::minmax_element(y + first, y + std::min(count, first + stretch));
    kept.push_back(std::min(low, high) - y);
    if (low != high) kept.push_back(std::max(low, high) - y);
  }
  return kept;
}

std::string line_style(const Series& series, const char* colour) {
  return fmt::format(R"(fill="none" stroke="{}" stroke-width="1.6" stroke-linejoin="round"{})",
                     colour, series.dashed ? R"( stroke-dasharray="6 4")" : "");
}

std::string series_svg(const Series& series, const char* colour, const AxisScale& x,
                       const AxisScale& y) {
  std::string path;
  std::string markers;
  bool joined = false;
  for (const std::size_t i : envelope_of(series)) {
    const bool shown = x.shows(series.x[i]) && y.shows(series.y[i]);
    if (shown) {
      const double across = x.pixel(series.x[i]);
      const double down = y.pixel(series.y[i]);
      path += fmt::format("{}{:.1f} {:.1f}", joined ? 'L' : 'M', across, down);
      if (series.markers || series.x.size() <= 2) {
        markers += fmt::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="3" fill="{}"/>)", across, down,
                               colour);
      }
    }
    joined = shown;
  }
  return fmt::format("<path d=\"{}\" {}/>{}\n", path, line_style(series, colour), markers);
}

std::string svg_text(double x, double y, const char* anchor, const std::string& text,
                     const char* style = "") {
  return fmt::format("<text x=\"{:.1f}\" y=\"{:.1f}\" text-anchor=\"{}\"{}>{}</text>\n", x, y,
                     anchor, style, escape_xml(text));
}

std::string axes_svg(const Plot& plot, const AxisScale& x, const AxisScale& y) {
  std::string svg;
  std::string grid;
  for (const double value : x.ticks()) {
    grid += fmt::format("M{:.1f} {}V{}", x.pixel(value), frame_top, frame_bottom);
    svg += svg_text(x.pixel(value), frame_bottom + 16, "middle", fmt::format("{:.8g}", value));
  }
  for (const double value : y.ticks()) {
    grid += fmt::format("M{} {:.1f}H{}", frame_left, y.pixel(value), frame_right);
    svg += svg_text(frame_left - 6, y.pixel(value) + 4, "end", fmt::format("{:.8g}", value));
  }
  svg += fmt::format(R"(<path d="{}" stroke="#e4e4e4"/>)", grid);
  svg += fmt::format(R"(<path d="M{0} {1}H{2}V{3}H{0}Z" fill="none" stroke="#555"/>)", frame_left,
                     frame_top, frame_right, frame_bottom);
  svg += svg_text(frame_left, 20, "start", plot.title, R"( font-size="14" font-weight="bold")");
  svg += svg_text((frame_left + frame_right) / 2.0, frame_bottom + 34, "middle", plot.x.label);
  return svg + svg_text(-(frame_top + frame_bottom) / 2.0, 14, "middle", plot.y.label,
                        " transform=\"rotate(-90)\"");
}

}  // namespace

std::string plot_svg(const Plot& plot) {
  const AxisScale x(plot, plot.x, &Series::x, frame_left, frame_right);
  const AxisScale y(plot, plot.y, &Series::y, frame_bottom, frame_top);
  std::string body = axes_svg(plot, x, y);
  int legend_x = frame_left;
  int legend_y = frame_bottom + 52;
  for (std::size_t i = 0; i < plot.series.size(); ++i) {
    const Series& series = plot.series[i];
    const char* colour = series_colours[i % series_colours.size()];
    body += series_svg(series, colour, x, y);
    if (series.name.empty()) continue;
    const int width = 44 + 7 * static_cast<int>(series.name.size());
    if (legend_x > frame_left && legend_x + width > plot_width) {
      legend_x = frame_left;
      legend_y += legend_line;
    }
    body += fmt::format(R"(<path d="M{} {}h22" {}/>)", legend_x, legend_y - 4,
                        line_style(series, colour));
    body += svg_text(legend_x + 28, legend_y, "start", series.name);
    legend_x += width;
  }
  return fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
      R"(role="img" font-family="sans-serif" font-size="12" fill="#222">)"
      R"(<title>{2}</title><rect width="{0}" height="{1}" fill="#fff"/>{3}</svg>)"
      "\n",
      plot_width, legend_y + 10, escape_xml(plot.title), body);
}

}  // namespace lbm::io
