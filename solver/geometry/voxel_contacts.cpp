#include "solver/geometry/voxel_contacts.hpp"

#include <algorithm>
#include <iterator>

#include "solver/geometry/parallel.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

constexpr int first_voxel_mark = 2;

/// A cell's 27 neighbours have a bit each, in three planes of nine across x.
std::uint32_t neighbour_bit(const comm::Offset& step) {
  return 1U << (9 * (step[0] + 1) + 3 * (step[1] + 1) + step[2] + 1);
}

/// A diagonal link, and the ways to its end through faces.
struct Diagonal {
  int direction = 0;
  std::uint32_t end = 0;
  std::vector<std::uint32_t> detours;  ///< The cells on each.
  std::vector<comm::Offset> beside;    ///< Those on any.

  bool is_pinched(std::uint32_t solid) const {
    return (solid & end) == 0 &&
           std::ranges::all_of(detours, [&](std::uint32_t cells) { return (solid & cells) != 0; });
  }
};

std::vector<Diagonal> diagonals_of(const codegen::Lattice& lattice) {
  std::vector<Diagonal> diagonals;
  for (int direction = 1; direction < lattice.size(); ++direction) {
    const codegen::Velocity& velocity = lattice.velocities[direction];
    std::vector<int> axes;
    for (int axis = 0; axis < 3; ++axis) {
      if (velocity[axis] != 0) axes.push_back(axis);
    }
    if (axes.size() == 1) continue;
    Diagonal& diagonal = diagonals.emplace_back(Diagonal{direction, neighbour_bit(velocity)});
    do {
      std::uint32_t& cells = diagonal.detours.emplace_back();
      comm::Offset step{};
      for (std::size_t i = 0; i + 1 < axes.size(); ++i) {
        step[axes[i]] = velocity[axes[i]];
        cells |= neighbour_bit(step);
        diagonal.beside.push_back(step);
      }
    } while (std::ranges::next_permutation(axes).found);
  }
  return diagonals;
}

/// Calls visit(cell, bits) for a row's fluid cells that have solid neighbours.
template <typename Visit>
void for_each_neighbourhood(const std::vector<std::uint8_t>& solid, const comm::Box& cells,
                            comm::Index3 cell, Visit&& visit) {
  std::vector<std::uint16_t> planes(cells.extent()[0]);
  for (int y = -1; y <= 1; ++y) {
    for (int z = -1; z <= 1; ++z) {
      const comm::Index3 first = comm::moved(cell, {-1, y, z});
      if (!cells.contains(first)) continue;
      const std::uint8_t* row = &solid[cells.index_of(first)];
      const std::uint32_t bit = neighbour_bit({-1, y, z});
      for (std::size_t x = 0; x < planes.size(); ++x) planes[x] |= row[x] != 0 ? bit : 0;
    }
  }
  for (std::size_t x = 0; x + 2 < planes.size(); ++x, ++cell[0]) {
    const std::uint32_t bits = planes[x] | planes[x + 1] << 9 | planes[x + 2] << 18;
    if (bits != 0 && (bits & neighbour_bit({})) == 0) visit(cell, bits);
  }
}

}  // namespace

VoxelContacts::VoxelContacts(const std::vector<PlacedBody>& bodies) {
  for (const PlacedBody& body : bodies) {
    if (body.is_voxels) voxel_bodies_.push_back(body.index);
  }
  std::ranges::reverse(voxel_bodies_);
}

std::uint8_t VoxelContacts::mark_of(const PlacedBody& body) const {
  if (!body.is_voxels) return 1;
  const auto place = std::ranges::find(voxel_bodies_, body.index) - voxel_bodies_.begin();
  return static_cast<std::uint8_t>(std::min<std::ptrdiff_t>(first_voxel_mark + place, UINT8_MAX));
}

void VoxelContacts::seal(BlockBodies& found, const codegen::Lattice& lattice,
                         const comm::Box& block) const {
  if (voxel_bodies_.empty()) return;
  const comm::Box cells = block.grown(lattice.dimensions);
  const std::vector<Diagonal> diagonals = diagonals_of(lattice);
  const comm::Index3 size = block.extent();
  std::vector<std::vector<BodyLink>> rows(size[1] * size[2]);
  parallel_for(std::ssize(rows), [&](std::int64_t row) {
    const auto seal_cell = [&](const comm::Index3& cell, std::uint32_t solid) {
      for (const Diagonal& diagonal : diagonals) {
        if (!diagonal.is_pinched(solid)) continue;
        std::uint8_t mark = 0;
        for (const comm::Offset& step : diagonal.beside) {
          mark = std::max(mark, found.solid[cells.index_of(comm::moved(cell, step))]);
        }
        if (mark < first_voxel_mark) continue;
        rows[row].push_back(
            {block.index_of(cell), 0.5,
             unit_normal(vector_of(comm::reversed(lattice.velocities[diagonal.direction]))),
             voxel_bodies_[mark - first_voxel_mark],
             static_cast<std::uint8_t>(diagonal.direction)});
      }
    };
    for_each_neighbourhood(found.solid, cells, block.cell_at(row * size[0]), seal_cell);
  });
  for (const auto& links : rows) std::ranges::copy(links, std::back_inserter(found.links));
  for (std::uint8_t& mark : found.solid) mark = std::min<std::uint8_t>(mark, 1);
}

}  // namespace lbm::solver
