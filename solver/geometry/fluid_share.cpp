#include "solver/geometry/fluid_share.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "solver/geometry/parallel.hpp"
#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {
namespace {

/// One in each of up to 64 layers of the last axis, spread across it by Weyl's sequence.
std::vector<comm::Box> sampled_patches(const io::Domain& domain) {
  const int last = domain.dimensions - 1;
  const std::int64_t count = std::min<std::int64_t>(domain.cells[last], 64);
  const comm::Index3 most{512, 128, 1};
  std::vector<comm::Box> patches(count, {{}, {1, 1, 1}});
  for (std::int64_t i = 0; i < count; ++i) {
    comm::Box& patch = patches[i];
    for (int axis = 0; axis < last; ++axis) {
      const std::int64_t pieces = (domain.cells[axis] + most[axis] - 1) / most[axis];
      const double place = std::fmod(static_cast<double>(i) * std::sqrt(2.0 + 3 * axis), 1.0);
      const auto piece = static_cast<std::int64_t>(place * static_cast<double>(pieces));
      patch.low[axis] = domain.cells[axis] * piece / pieces;
      patch.high[axis] = domain.cells[axis] * (piece + 1) / pieces;
    }
    patch.low[last] = (2 * i + 1) * domain.cells[last] / (2 * count);
    patch.high[last] = patch.low[last] + 1;
  }
  return patches;
}

}  // namespace

double FluidShare::of_granules(int granule) const {
  return by_granule.at(std::countr_zero(static_cast<unsigned>(granule)));
}

FluidShare sample_fluid_share(const io::Case& setup) {
  if (setup.bodies.empty()) return {};
  const io::Domain& domain = setup.domain;
  const std::vector<PlacedBody> bodies = place_bodies(setup, domain);
  const std::vector<comm::Box> patches = sampled_patches(domain);
  std::vector<FluidShare> shares(patches.size());
  parallel_for(std::ssize(patches), [&](std::int64_t index) {
    const comm::Box& patch = patches[index];
    const comm::Box grown = patch.grown(domain.dimensions);
    std::vector<std::int64_t> link_counts;
    // The lattice with the fewest links, since they are not wanted.
    const BlockBodies found = trace_bodies(
        bodies, domain, codegen::scalar_lattice(domain.dimensions), patch, link_counts);
    for (std::size_t bits = 0; bits < shares[index].by_granule.size(); ++bits) {
      std::int64_t held = 0;
      comm::for_each_piece(patch, patch.extent()[0], [&](const comm::Box& row) {
        comm::for_each_piece(row, 1 << bits, [&](const comm::Box& granule) {
          const auto first = found.solid.begin() + grown.index_of(granule.low);
          if (std::count(first, first + granule.volume(), 0) > 0) held += granule.volume();
        });
      });
      shares[index].by_granule[bits] =
          static_cast<double>(held) / static_cast<double>(patch.volume());
    }
  });
  FluidShare mean{{}};
  for (const FluidShare& share : shares) {
    for (std::size_t bits = 0; bits < mean.by_granule.size(); ++bits)
      mean.by_granule[bits] += share.by_granule[bits] / static_cast<double>(shares.size());
  }
  return mean;
}

}  // namespace lbm::solver
