#pragma once

#include <deque>

#include "solver/observers/facet_values.hpp"
#include "solver/pictures/painter.hpp"

namespace lbm::solver {

/// The bodies and the walls in a view. The root draws triangles, and all ranks share the voxels.
class Scenery {
 public:
  /// Collective. Reads the bodies' files.
  Scenery(const RunView& run, const io::ImageOutput& image, const Camera& camera);

  /// Collective. Returns the bodies' colours on the root, if they have any.
  std::optional<io::ColourBar> draw(Painter& painter) const;

 private:
  struct Model {
    std::vector<Corner> corners;
    Paint paint;
    std::optional<std::size_t> moving_body;
  };

  /// A rank's slab of a body's voxels, or if it encloses the fluid of what they leave free.
  struct Voxels {
    comm::CellSet cells;
    comm::Box cubes;
    int level = 0;
    Paint paint;
  };

  void add_far_walls(const Camera& camera);
  void add_voxels(int body);
  Paint paint_for(bool encloses) const;
  std::optional<io::ColourBar> draw_coloured(Painter& painter) const;
  void draw_with_images(Painter& painter, std::vector<Corner> corners, const Paint& paint) const;

  const RunView& run_;
  const io::ImageOutput& image_;
  io::Cuboid region_;
  std::vector<Corner> walls_;
  std::vector<Model> models_;
  std::vector<Voxels> voxels_;
  std::deque<std::pair<FacetValues, Paint>> coloured_;
};

}  // namespace lbm::solver
