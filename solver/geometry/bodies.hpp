#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "codegen/method.hpp"
#include "comm/box.hpp"
#include "comm/world.hpp"
#include "io/case/case.hpp"
#include "solver/geometry/probe_feet.hpp"

namespace lbm::solver {

/// A link that leaves a fluid cell and meets a body.
struct BodyLink {
  std::int64_t cell = 0;          ///< Box::index_of in the block.
  double fraction = 0.5;          ///< Where it meets the surface, in [0, 1]; 0.5 on a staircase.
  std::array<float, 3> normal{};  ///< Of the surface there, a unit vector into the fluid.
  std::uint16_t body = 0;
  std::uint8_t direction = 0;  ///< In the lattice, from the cell towards the body.

  /// Bodies wrap around periodic axes: the point met lies this many domain lengths from its place
  /// on the body as the case gives it.
  std::array<std::int8_t, 3> image{};
};

/// What the bodies do to one block. Nothing in it depends on where the blocks are cut.
struct BlockBodies {
  /// Over the block grown by a layer, around periodic axes: 1 where the centre is inside a body.
  /// Cells beyond the domain's faces are 0. Empty if the case has no bodies.
  std::vector<std::uint8_t> solid;

  /// Sorted by cell, then direction. Every link into a solid cell is here. So is a link between
  /// two fluid cells that crosses a thin sheet, from both its ends. No link that ends beyond a
  /// face of the domain is, unless it meets a body before the face.
  std::vector<BodyLink> links;

  // These two are empty unless some body conducts.

  /// As `solid`: 0, or one more than the number of the first body that holds the centre.
  std::vector<std::uint16_t> media;

  /// Sorted: where the links along the axes from the cells of those bodies meet the surface of
  /// their own body, or of another.
  std::vector<BodyLink> inner_links;

  /// 1 for the cells in `solid` that do not conduct.
  std::vector<std::uint8_t> idle_cells(const io::Case& setup) const;
};

/// What is the same on every rank.
struct BodyFindings {
  std::vector<io::Vector3> torque_centers;  ///< For each body, in the case's units.
  std::vector<std::string> warnings;
  ProbeFeet probe_feet;
  std::vector<std::string> complaints;  ///< For each body; empty if it covers a link.
  std::vector<std::int64_t> won_links;  ///< Its links that no other body hides.

  /// Counts in what another level has seen of the bodies.
  void join(const BodyFindings& other);
};

/// Throws a SharedFailure for a body that covers no link, and returns all the warnings.
std::vector<std::string> judge_bodies(const io::Case& setup, const BodyFindings& findings);

/// Parts of a block, in its order, that are small enough to trace at once.
std::vector<comm::Box> pieces_to_trace(const io::Case& setup, const comm::Box& block);

/// Gives `take` what the bodies do to each piece, perhaps from several threads. Collective. Throws
/// a SharedFailure for a file that cannot be read, and for a body that misses the domain.
BodyFindings voxelise(const io::Case& setup, const codegen::Lattice& lattice,
                      std::span<const comm::Box> pieces, const comm::World& world,
                      const std::function<void(std::size_t piece, BlockBodies)>& take);

}  // namespace lbm::solver
