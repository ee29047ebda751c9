#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <tuple>

#include "io/geometry/placement.hpp"
#include "solver/geometry/mesh_interior.hpp"
#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

/// The triangle's normal on the side that a link along `velocity` comes from, or leaves on.
std::array<float, 3> facet_normal(const TickTriangle& t, const codegen::Velocity& velocity,
                                  int dimensions, bool leaving) {
  io::Vector3 normal{};
  double heading = 0;
  for (int i = 0; i < dimensions; ++i) {
    const int j = (i + 1) % 3;
    const int k = (i + 2) % 3;
    normal[i] = static_cast<double>(__int128{t[1][j] - t[0][j]} * (t[2][k] - t[0][k]) -
                                    __int128{t[1][k] - t[0][k]} * (t[2][j] - t[0][j]));
    heading += normal[i] * velocity[i];
  }
  if ((heading > 0) != leaving) {
    for (double& component : normal) component = -component;
  }
  return unit_normal(normal);
}

std::vector<LinkCut> cut_links(const GridMesh& placed, const Imprint& imprint,
                               const codegen::Velocity& velocity, int dimensions) {
  struct Piercing {
    std::int64_t start;
    double fraction;
    std::size_t triangle;
  };
  const bool backwards = velocity < codegen::Velocity{};
  const LineCaster caster(backwards ? comm::reversed(velocity) : velocity, imprint.region);
  const comm::Box starts = imprint.starts(velocity);
  std::vector<Piercing> piercings;
  for (std::size_t triangle = 0; triangle < placed.mesh.triangles.size(); ++triangle) {
    caster.cast(placed.corners(triangle), [&](comm::Index3 place, double fraction) {
      if (backwards) ++place[2];
      const comm::Index3 cell = caster.unsheared(place);
      if (!starts.contains(cell)) return;
      piercings.push_back(
          {imprint.region.index_of(cell), backwards ? 1 - fraction : fraction, triangle});
    });
  }
  std::ranges::sort(piercings, [](const Piercing& a, const Piercing& b) {
    return std::tie(a.start, a.fraction, a.triangle) < std::tie(b.start, b.fraction, b.triangle);
  });

  std::vector<LinkCut> cuts;
  const auto hit_of = [&](const Piercing& piercing, bool leaving) {
    return SurfaceHit{piercing.fraction, facet_normal(placed.corners(piercing.triangle), velocity,
                                                      dimensions, leaving)};
  };
  for (std::size_t first = 0, last = 0; first < piercings.size(); first = ++last) {
    const std::int64_t start = piercings[first].start;
    while (last + 1 < piercings.size() && piercings[last + 1].start == start) ++last;
    const LinkCut cut{start, hit_of(piercings[first], false), hit_of(piercings[last], true)};
    // Where two open sheets cross, a link through the joint passes from one corner to another.
    const std::uint32_t shell = placed.mesh.shell_of[piercings[first].triangle];
    const bool in_and_out = last == first + 1 && shell != io::Mesh::open_shell &&
                            shell == placed.mesh.shell_of[piercings[last].triangle];
    if (!in_and_out || !cut.only_touches()) cuts.push_back(cut);
  }
  return cuts;
}

}  // namespace

Shape make_shape(const io::MeshFile& file, const io::Body& /*body*/, const io::Domain& domain) {
  const auto placed = std::make_shared<GridMesh>();
  placed->mesh = io::weld(io::read_stl(file.file));
  const std::vector<io::Vector3> points = io::placed_vertices(placed->mesh.vertices, file);

  Shape shape{.low = points[0], .high = points[0]};
  for (int axis = 0; axis < 3; ++axis) {
    for (const io::Vector3& point : points) {
      shape.low[axis] = std::min(shape.low[axis], point[axis]);
      shape.high[axis] = std::max(shape.high[axis], point[axis]);
    }
    if (axis < domain.dimensions) shape.centre[axis] = (shape.low[axis] + shape.high[axis]) / 2;
  }
  if (const std::int64_t count = placed->mesh.open_edges; count > 0) {
    shape.warnings.push_back(fmt::format(
        "{} has {} open edges. What its surface mostly encloses is filled and the rest is a thin "
        "sheet. Check the picture from --dry-run, or close the mesh",
        file.file.filename().string(), count));
  }

  // The cut of a 2D case lies just above z = 0, which would miss a part that ends there.
  const bool mirror = domain.dimensions == 2 && shape.high[2] <= 0;
  for (const io::Vector3& point : points) {
    io::Vector3 position = in_cells(point, domain);
    if (mirror) position[2] = -position[2];
    comm::Index3& ticks = placed->ticks.emplace_back();
    for (int axis = 0; axis < 3; ++axis) {
      if (!(std::abs(position[axis]) < farthest_vertex)) return shape;
      ticks[axis] = std::llround(position[axis] * ticks_per_cell);
    }
  }
  shape.press = [placed](Imprint& imprint, const codegen::Lattice& lattice, int threads) {
    fill_interior(*placed, imprint, threads);
    parallel_for(std::ssize(imprint.cuts), threads, [&](std::int64_t pair) {
      imprint.cuts[pair] =
          cut_links(*placed, imprint, lattice.velocities[2 * pair + 1], lattice.dimensions);
    });
  };
  return shape;
}

}  // namespace lbm::solver
