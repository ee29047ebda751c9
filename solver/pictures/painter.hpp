#pragma once

#include "codegen/kernel/painting.hpp"
#include "io/pictures/scales.hpp"
#include "solver/measure/quantity_output.hpp"
#include "solver/pictures/camera.hpp"

namespace lbm::solver {

struct Paint {
  io::Colour colour{};
  std::optional<io::ColourBar> bar;  ///< In place of it.
  double offset =
      0;  ///< The device has the colours' values less this, so that single precision will do.
  bool is_backdrop = false;  ///< Its farthest side shows, behind all else.
};

struct Corner {
  io::Vector3 point{};
  io::Vector3 normal{};  ///< To either side, but to the same for all of a triangle.
  double value = 0;
};

/// Draws a picture on a rank's device. Places are in the case's units. Only `finish` communicates.
class Painter {
 public:
  /// Triangles are cut off at the region.
  Painter(Context& context, const cl::Program& program, const io::Domain& domain,
          const Camera& camera, const io::Cuboid& region);

  /// Three corners after each other.
  void draw_triangles(std::span<const Corner> corners, const Paint& paint);

  // For an isosurface, the cells of a box get their values, and then the cubes between them are
  // drawn.

  void choose_cells(const comm::Box& box);

  /// From the isosurface's quantity, the colour's and the flag of solids, all over `box`. Of a
  /// vector it takes the size.
  void place_cells(const StagedQuantities& source, const comm::Box& box,
                   const std::array<int, 2>& components);

  /// Leaves out all others.
  void keep_cells(const comm::CellSet& kept) { mark_cells(kept, false); }

  /// In place of both: these get 1, and all others 0.
  void fill_cells(const comm::CellSet& filled) { mark_cells(filled, true); }

  /// Those whose lowest corners are in the box. The cells should reach one further on every side.
  void draw_cubes(const comm::Box& cubes, int level, double value, const Paint& paint);

  /// Collective. Merges the ranks' pictures on the root.
  std::optional<io::Canvas> finish(const comm::World& world);

 private:
  void mark_cells(const comm::CellSet& cells, bool are_values);

  io::Vector3 in_cells(const io::Vector3& point) const;
  void run(const std::string& kernel, std::int64_t count, const Arguments& own,
           const Paint& paint = {});

  Context& context_;
  const cl::Program& program_;
  const io::Domain& domain_;
  Camera camera_;
  io::Cuboid region_;
  std::array<int, 2> size_;  ///< In rays.
  cl::Buffer rays_;
  cl::Buffer palette_;
  cl::Buffer cells_;
  std::int64_t cell_room_ = 0;
  comm::Box box_;
};

}  // namespace lbm::solver
