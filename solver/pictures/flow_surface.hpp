#pragma once

#include "io/fields/field_file.hpp"
#include "solver/observers/observer.hpp"
#include "solver/pictures/painter.hpp"

namespace lbm::solver {

/// The isosurface of a view.
class FlowSurface {
 public:
  /// Collective. Settles what the case leaves open from a sample of the present state, which is the
  /// same on any ranks.
  FlowSurface(const RunView& run, const io::ImageOutput& image);

  std::string value_text() const;
  const io::ColourBar& bar() const { return bar_; }

  /// Collective. Each rank draws its own cells.
  void draw(Painter& painter) const;

 private:
  using Sample = std::array<double, 2>;  ///< The isosurface's quantity and the colour's.

  comm::Box cells_on(int level) const;
  std::vector<Sample> sorted_samples() const;
  void draw_level(const RunView& view, Painter& painter) const;

  const RunView& run_;
  const io::ImageOutput& image_;
  std::vector<io::Field> fields_;
  double value_ = 0;  ///< Like the samples, less the quantity's offset.
  io::ColourBar bar_;
};

/// For sorted values that lack an offset. A few outliers are left beyond its ends.
io::ColourBar colour_bar_for(std::span<const double> values, double offset,
                             const io::ColourRange& given, bool symmetric);

}  // namespace lbm::solver
