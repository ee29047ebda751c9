#include "solver/permeability/pores.hpp"

#include <algorithm>
#include <limits>
#include <map>
#include <set>

#include "comm/failure.hpp"
#include "io/geometry/disjoint_sets.hpp"

namespace lbm::solver {
namespace {

template <typename Run, typename Visit>
void for_each_overlap(std::span<const Run> ones, std::span<const Run> others, Visit visit) {
  auto one = ones.begin();
  auto other = others.begin();
  while (one != ones.end() && other != others.end()) {
    if (one->begin < other->end && other->begin < one->end) visit(*one, *other);
    ++(one->end < other->end ? one : other);
  }
}

}  // namespace

Pores::Pores(const io::VoxelImage& image) : cells_(image.header().cells) {
  const auto width = static_cast<std::size_t>(cells_[0]);
  const std::int64_t piece_voxels = std::max<std::int64_t>(cells_[0], 1 << 24);
  comm::for_each_piece(image.box(), piece_voxels, [&](const comm::Box& piece) {
    const std::vector<std::uint8_t> solid = image.solid_in(piece);
    for (std::size_t first = 0; first < solid.size(); first += width) {
      append_row(std::span(solid).subspan(first, width));
    }
  });
  find_clusters();
}

void Pores::append_row(std::span<const std::uint8_t> solid) {
  const auto x_of = [&](auto at) { return static_cast<std::uint32_t>(at - solid.begin()); };
  for (auto begin = std::ranges::find(solid, 0); begin != solid.end();) {
    const auto end = std::find(begin, solid.end(), 1);
    runs_.push_back({x_of(begin), x_of(end)});
    begin = std::find(end, solid.end(), 0);
  }
  if (runs_.size() >= std::numeric_limits<std::uint32_t>::max()) {
    throw InputError("the image has over 2^32 runs of fluid voxels. Filter its noise, or crop it.");
  }
  row_starts_.push_back(runs_.size());
}

std::span<const Pores::Run> Pores::row(std::int64_t y, std::int64_t z) const {
  const std::int64_t index = z * cells_[1] + y;
  return std::span(runs_).subspan(row_starts_[index], row_starts_[index + 1] - row_starts_[index]);
}

template <typename Visit>
void Pores::for_each_contact(Visit visit) const {
  for (std::int64_t z = 0; z < cells_[2]; ++z) {
    for (std::int64_t y = 0; y < cells_[1]; ++y) {
      if (y > 0) for_each_overlap(row(y, z), row(y - 1, z), visit);
      if (z > 0) for_each_overlap(row(y, z), row(y, z - 1), visit);
    }
  }
}

void Pores::find_clusters() {
  io::DisjointSets sets(runs_.size());
  for_each_contact([&](const Run& one, const Run& other) {
    sets.join(&one - runs_.data(), &other - runs_.data());
  });
  const std::vector<std::uint32_t> clusters = sets.numbered();
  for (std::size_t index = 0; index < runs_.size(); ++index) {
    Run& run = runs_[index];
    run.cluster = clusters[index];
    if (run.cluster == voxels_.size()) voxels_.push_back(0);
    voxels_[run.cluster] += run.end - run.begin;
  }
}

template <typename Visit>
void Pores::for_each_run_on(int side, Visit visit) const {
  const int axis = side / 2;
  const std::int64_t layer = side % 2 == 0 ? 0 : cells_[axis] - 1;
  comm::Box rows{{}, {1, cells_[1], cells_[2]}};
  if (axis > 0) {
    rows.low[axis] = layer;
    rows.high[axis] = layer + 1;
  }
  comm::for_each_cell(rows, [&](const comm::Index3& start) {
    for (const Run& run : row(start[1], start[2])) {
      if (axis > 0 || (run.begin <= layer && layer < run.end)) visit(run);
    }
  });
}

template <typename Visit>
void Pores::for_each_seam(int axis, Visit visit) const {
  comm::Box rows{{}, {1, cells_[1], cells_[2]}};
  rows.high[axis] = 1;
  comm::for_each_cell(rows, [&](comm::Index3 start) {
    const std::span<const Run> low = row(start[1], start[2]);
    start[axis] = cells_[axis] - 1;
    if (axis > 0) {
      for_each_overlap(row(start[1], start[2]), low, visit);
    } else if (!low.empty() && low.front().begin == 0 && low.back().end == cells_[0]) {
      visit(low.back(), low.front());
    }
  });
}

Pores::Choice Pores::spanning(int axis) const {
  Choice at_start(voxels_.size());
  Choice at_both(voxels_.size());
  for_each_run_on(2 * axis, [&](const Run& run) { at_start[run.cluster] = true; });
  for_each_run_on(2 * axis + 1, [&](const Run& run) {
    if (at_start[run.cluster]) at_both[run.cluster] = true;
  });
  return at_both;
}

// A walk over the seams places each cluster in one copy of the image. If it comes upon a cluster
// again in another copy along the axis, the path that it took repeats for ever.
Pores::Choice Pores::winding(int axis) const {
  std::map<std::uint32_t, std::set<std::pair<std::uint32_t, int>>> seams;
  for (int across = 0; across < 3; ++across) {
    const int shift = across == axis ? 1 : 0;
    for_each_seam(across, [&](const Run& high, const Run& low) {
      seams[high.cluster].emplace(low.cluster, shift);
      seams[low.cluster].emplace(high.cluster, -shift);
    });
  }
  Choice choice(voxels_.size());
  std::map<std::uint32_t, std::int64_t> copies;
  for (const auto& first : seams) {
    if (!copies.emplace(first.first, 0).second) continue;
    std::vector<std::uint32_t> reached{first.first};
    bool winds = false;
    for (std::size_t next = 0; next < reached.size(); ++next) {
      const std::uint32_t cluster = reached[next];
      for (const auto& [neighbour, shift] : seams.at(cluster)) {
        const std::int64_t copy = copies.at(cluster) + shift;
        const auto [placed, is_new] = copies.emplace(neighbour, copy);
        if (is_new) reached.push_back(neighbour);
        winds = winds || placed->second != copy;
      }
    }
    for (const std::uint32_t cluster : reached) choice[cluster] = winds;
  }
  return choice;
}

std::int64_t Pores::voxels_in(const Choice& choice) const {
  std::int64_t count = 0;
  for (std::size_t cluster = 0; cluster < voxels_.size(); ++cluster) {
    if (choice[cluster]) count += voxels_[cluster];
  }
  return count;
}

double Pores::hydraulic_radius(const Choice& choice) const {
  const std::int64_t voxels = voxels_in(choice);
  std::int64_t faces = cells_[2] > 1 ? 4 * voxels : 2 * voxels;
  faces += 2 * std::ranges::count_if(runs_, [&](const Run& run) { return choice[run.cluster]; });
  for_each_contact([&](const Run& one, const Run& other) {
    const std::int64_t shared = std::min(one.end, other.end) - std::max(one.begin, other.begin);
    if (choice[one.cluster]) faces -= 2 * shared;
  });
  return static_cast<double>(voxels) / static_cast<double>(faces);
}

void Pores::fill_row(const Choice& choice, std::int64_t y, std::int64_t z,
                     std::span<std::uint8_t> solid) const {
  std::ranges::fill(solid, 1);
  for (const Run& run : row(y, z)) {
    if (choice[run.cluster]) std::ranges::fill(solid.subspan(run.begin, run.end - run.begin), 0);
  }
}

}  // namespace lbm::solver
