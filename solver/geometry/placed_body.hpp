#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "solver/geometry/bodies.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {

/// A body's shape and its periodic images on a grid.
struct PlacedBody {
  std::uint16_t index = 0;
  bool invert = false;
  bool staircase = false;
  bool is_voxels = false;  ///< Its solid cells are voxels, which seal where they touch.
  bool conducts = false;
  Shape shape;
  comm::Box reach;   ///< The cells with a link that may meet the shape.
  comm::Box images;  ///< The shifts, in domain lengths, that bring it to the domain.
  std::vector<std::string> warnings;

  /// Those of the domain that any of its images may reach.
  comm::Box cells_near(const io::Domain& grid) const;
};

PlacedBody place_body(const io::Case& setup, int index, const io::Domain& grid);

/// The same for a shape that is none of the case's bodies, given under this key.
PlacedBody place_shape(const io::Case& setup, const io::Body& body, const std::string& key,
                       const io::Domain& grid);

/// Reads the bodies' files. `grid` is the case's domain or a coarser one. Throws an InputError if a
/// file cannot be read or a body misses the domain.
std::vector<PlacedBody> place_bodies(const io::Case& setup, const io::Domain& grid);

/// The complaint about a body that cuts no link, with both bounding boxes.
std::string no_link_complaint(const io::Case& setup, const PlacedBody& body);

/// What one body does to a block, whatever other bodies there are.
struct BodyTrace {
  std::vector<Imprint> solids;  ///< Without cuts; `inside` means solid, in the block's own indices.
  std::vector<BodyLink> links;  ///< From cells outside the body, in no order, some more than once.
};

BodyTrace trace_body(const PlacedBody& body, const io::Domain& grid,
                     const codegen::Lattice& lattice, const comm::Box& block);

/// Traces all the bodies and settles where they overlap. `link_counts` gets each body's number of
/// links before that.
BlockBodies trace_bodies(const std::vector<PlacedBody>& bodies, const io::Domain& grid,
                         const codegen::Lattice& lattice, const comm::Box& block,
                         std::vector<std::int64_t>& link_counts);

}  // namespace lbm::solver
