#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codegen/method.hpp"
#include "comm/box.hpp"
#include "io/case/case.hpp"

// What every kind of body tells the voxeliser. Positions "in cells" put the centre of cell
// (i, j, k) at (i, j, k), and cell indices here are not wrapped around periodic axes.
namespace lbm::solver {

/// A point where a link meets a surface. The normal may point to either side.
struct SurfaceHit {
  double fraction = 0.5;
  std::array<float, 3> normal{};
};

/// A link that meets a surface, once or more.
struct LinkCut {
  std::int64_t start = 0;  ///< Box::index_of in the imprint's region.
  SurfaceHit first;
  SurfaceHit last;

  /// Whether a link that enters and leaves again only touches an edge or a curved side.
  bool only_touches() const;
};

/// A shape as the cells of a region see it. Nothing in it depends on the region's limits.
struct Imprint {
  Imprint(const comm::Box& cells, const codegen::Lattice& lattice)
      : region(cells), inside(cells.volume()), cuts(lattice.size() / 2) {}

  comm::Box region;
  std::vector<std::uint8_t> inside;

  /// Entry i holds the links along velocity 2 i + 1 with both ends in the region, sorted. Each is
  /// found once and serves both its ends, so the two always agree.
  std::vector<std::vector<LinkCut>> cuts;

  /// The cells from which a link along `velocity` stays in the region.
  comm::Box starts(const codegen::Velocity& velocity) const;
};

/// In cells: how far from a point its foot on a surface is looked for.
constexpr double foot_reach = 1;

/// Takes a place on the surface that may be the nearest to the point of that index, and a normal
/// there of any length.
using OfferFoot =
    std::function<void(std::size_t point, const io::Vector3& foot, const io::Vector3& normal)>;

struct Shape {
  io::Vector3 low{};  ///< The bounding box, in the case's units.
  io::Vector3 high{};
  std::array<bool, 3> endless{};  ///< Axes along which it is the same everywhere, box or no box.
  io::Vector3 centre{};
  bool thick = false;  ///< No part of it can slip between the cells' centres.
  std::vector<std::string> warnings;

  /// Fills an empty imprint. It may leave out links whose ends differ: those are cut half-way.
  /// Empty if the shape is too large to be placed on the grid.
  std::function<void(Imprint&, const codegen::Lattice&)> press;

  /// Offers at least the nearest foot of each point that has one within reach. All is in cells.
  std::function<void(std::span<const io::Vector3> points, const OfferFoot&)> find_feet;
};

Shape make_shape(const io::Sphere& sphere, const io::Body& body, const io::Domain& domain);
Shape make_shape(const io::Cylinder& cylinder, const io::Body& body, const io::Domain& domain);
Shape make_shape(const io::Cuboid& cuboid, const io::Body& body, const io::Domain& domain);
Shape make_shape(const io::MeshFile& file, const io::Body& body, const io::Domain& domain);
Shape make_shape(const io::VoxelFile& file, const io::Body& body, const io::Domain& domain);

/// With a cut for every link that has one end inside.
Imprint imprint_of(const Shape& shape, const comm::Box& region, const codegen::Lattice& lattice);

io::Vector3 in_cells(const io::Vector3& point, const io::Domain& domain);

/// Scaled to length one.
std::array<float, 3> unit_normal(const io::Vector3& normal);

}  // namespace lbm::solver
