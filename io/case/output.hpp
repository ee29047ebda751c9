#pragma once

#include <algorithm>
#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "comm/sample_grid.hpp"
#include "io/case/formula.hpp"

// What a case asks to have written, and when.
namespace lbm::io {

struct Schedule {
  enum class Unit { at_end, steps, time, minutes };
  Unit unit = Unit::at_end;
  double every = 0;
};

struct FieldsOutput {
  Schedule schedule;
  /// Among velocity, speed, pressure, vorticity, q_criterion and the scalars' names.
  std::vector<std::string> quantities;
  comm::SampleGrid grid;
  std::optional<int> level;  ///< That of the grid. With none, each level gives its own cells in it.
};

/// The cells of a plane.
struct Slice {
  int normal = 2;          ///< The axis that the plane cuts.
  std::int64_t layer = 0;  ///< The plane's cell index along it.
  double position = 0;     ///< The same in cells from the low face, before it was rounded.
};

struct Isosurface {
  std::string quantity;
  std::optional<double> value;  ///< None means one that suits the flow.
};

using ColourRange = std::optional<std::array<double, 2>>;  ///< None means that of the values.

/// A picture in 3D. What is not given of the camera is chosen from the geometry.
struct View {
  std::optional<Vector3> from;
  std::optional<Vector3> to;
  std::optional<Vector3> up;
  std::array<int, 2> size{1280, 720};
  std::optional<Isosurface> isosurface;
  std::string surface;  ///< What colours the bodies, as in a SurfaceOutput; or empty.
  ColourRange surface_range;
};

struct ImageOutput {
  std::string key;   ///< For Case::place_of.
  std::string stem;  ///< Of its files.
  Schedule schedule;
  /// One of speed, ux, uy, uz, pressure, vorticity, q_criterion and the scalars' names.
  std::string quantity;
  ColourRange range;
  std::optional<comm::Box> region;  ///< In cells of the finest level.
  bool is_mean = false;
  std::string film;  ///< A file's name, or empty.
  Slice slice;
  std::optional<View> view;  ///< In place of the slice.

  bool colours_bodies() const { return view && !view->surface.empty(); }
};

struct ProbeOutput {
  std::string name;
  Schedule schedule;
  std::vector<Vector3> points;
};

struct AveragesOutput {
  double start_time = 0;
  Schedule sample;
  Schedule write;
  comm::SampleGrid grid;
  std::optional<int> level;  ///< As for the fields.
};

struct SurfaceOutput {
  std::size_t body = 0;
  Schedule schedule;
  /// Among pressure, cp, wall_shear, y_plus, osi, and a scalar's name with _flux.
  std::vector<std::string> quantities;
  bool is_averaged = false;
};

/// An output that is turned off is absent.
struct Output {
  std::filesystem::path directory;
  std::optional<Schedule> monitor;
  bool has_means = false;  ///< The monitor has those over the fluid, and the openings their own.
  std::optional<Schedule> forces;
  bool splits_forces = false;  ///< Their tables have the friction's part.
  std::optional<FieldsOutput> fields;
  std::vector<SurfaceOutput> surfaces;
  std::vector<ImageOutput> images;
  std::vector<ProbeOutput> probes;
  std::optional<AveragesOutput> averages;
  std::optional<double> statistics_start;  ///< None means after the transient.

  bool measures_all_bodies() const {
    return (forces && splits_forces) || std::ranges::any_of(images, &ImageOutput::colours_bodies);
  }
  bool measures_surfaces() const { return !surfaces.empty() || measures_all_bodies(); }
  bool averages_surfaces() const {
    return std::ranges::any_of(surfaces, &SurfaceOutput::is_averaged) ||
           std::ranges::any_of(
               images, [](const ImageOutput& image) { return image.view && image.is_mean; });
  }
};

struct Checkpointing {
  Schedule schedule;
  int keep = 2;
  std::optional<bool> packed;  ///< As given: see Case::packs_checkpoints.
};

}  // namespace lbm::io
