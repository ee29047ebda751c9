#include "solver/geometry/mesh/mesh_interior.hpp"

#include <algorithm>
#include <iterator>

#include "solver/geometry/parallel.hpp"

namespace lbm::solver {

void Enclosure::cross(const Transit& transit) {
  auto found = std::ranges::find(entered_, transit.shell, [](const auto& in) { return in.first; });
  if (found == entered_.end()) found = entered_.emplace(found, transit.shell, 0);
  std::uint64_t& tally = found->second;
  tally = transit.tally_after(tally);
  if (tally == 0) entered_.erase(found);
}

bool Enclosure::is_in(std::uint32_t shell) const {
  return std::ranges::any_of(entered_, [&](const auto& in) { return in.first == shell; });
}

bool Enclosure::is_inside() const {
  return std::ranges::any_of(entered_, [&](const auto& in) {
    const auto is_held = [&](const auto& other) { return shells_[other.first].holder == in.first; };
    if (std::ranges::any_of(entered_, is_held)) return false;
    std::size_t depth = 0;
    for (auto above = shells_[in.first].holder; above && is_in(*above) && depth < entered_.size();
         above = shells_[*above].holder) {
      ++depth;
    }
    return depth % 2 == 0;
  });
}

MeshInterior::MeshInterior(const GridMesh& placed, const comm::Box& region)
    : placed_(placed), closed_(survey_lines[0], region) {
  std::vector<std::uint32_t> closed_triangles;
  std::vector<std::uint32_t> open_triangles;
  for (std::uint32_t index = GridMesh::sheets + 1; index < placed.shells.size(); ++index) {
    const Shell& shell = placed.shells[index];
    comm::Box cells;
    for (int axis = 0; axis < 3; ++axis) {
      cells.low[axis] = shell.bounds.low[axis] >> tick_bits;
      cells.high[axis] = (shell.bounds.high[axis] >> tick_bits) + 1;
    }
    cells = comm::intersection(cells, region);
    if (cells.empty()) continue;
    std::ranges::copy(shell.triangles,
                      std::back_inserter(shell.is_closed ? closed_triangles : open_triangles));
    if (!shell.is_closed) open_.push_back({index, cells});
  }
  if (!open_.empty()) {
    for (const codegen::Velocity& velocity : survey_lines) voters_.emplace_back(velocity, region);
  }
  parallel_for(1 + std::ssize(voters_), [&](std::int64_t i) {
    if (i == 0) {
      closed_.build(placed, closed_triangles);
    } else {
      voters_[i - 1].build(placed, open_triangles);
    }
  });
}

// The three axes always vote. The diagonals break a tie, one after another.
bool MeshInterior::wins_vote(std::uint32_t shell, const comm::Index3& cell) const {
  const auto vote = [&](const LineIndex& voter) {
    const LineIndex::Crossings crossings = LineIndex::of_shell(voter.through(cell), shell);
    if (crossings.size() % 2 != 0) return 0;
    const auto next = std::ranges::lower_bound(crossings, voter.place_along(cell), {},
                                               &LineIndex::Crossing::before);
    return (next - crossings.begin()) % 2 != 0 ? 1 : -1;
  };
  int votes = vote(voters_[0]) + vote(voters_[1]);
  for (std::size_t i = 2; i < voters_.size() && (i == 2 ? std::abs(votes) < 2 : votes == 0); ++i) {
    votes += vote(voters_[i]);
  }
  return votes > 0;
}

Enclosure MeshInterior::at(const comm::Index3& cell) const {
  Enclosure enclosure(placed_);
  for (const LineIndex::Crossing& crossing : closed_.through(cell)) {
    if (crossing.before < cell[0]) {
      enclosure.cross(placed_.transit(crossing.triangle, survey_lines[0]));
    }
  }
  for (const auto& [shell, cells] : open_) {
    if (cells.contains(cell) && wins_vote(shell, cell)) enclosure.cross({shell});
  }
  return enclosure;
}

void MeshInterior::fill_row(const comm::Index3& first, std::span<const OpenShell> open,
                            std::span<std::uint8_t> cells) const {
  struct Change {
    std::int64_t x;  ///< The first cell after it.
    Transit transit;
  };
  std::vector<Change> changes;
  for (const LineIndex::Crossing& crossing : closed_.through(first)) {
    changes.push_back({crossing.before + 1, placed_.transit(crossing.triangle, survey_lines[0])});
  }
  for (const auto& [shell, box] : open) {
    if (!box.contains({box.low[0], first[1], first[2]})) continue;
    bool was_inside = false;
    for (std::int64_t x = box.low[0]; x <= box.high[0]; ++x) {
      const bool is_inside = x < box.high[0] && wins_vote(shell, {x, first[1], first[2]});
      if (std::exchange(was_inside, is_inside) != is_inside) changes.push_back({x, {shell}});
    }
  }
  std::ranges::sort(changes, {}, &Change::x);
  const auto cell_after = [&](const Change& change) {
    return cells.begin() + std::clamp<std::int64_t>(change.x - first[0], 0, std::ssize(cells));
  };
  Enclosure enclosure(placed_);
  for (std::size_t i = 0; i + 1 < changes.size(); ++i) {
    enclosure.cross(changes[i].transit);
    if (enclosure.is_inside()) std::fill(cell_after(changes[i]), cell_after(changes[i + 1]), 1);
  }
}

void MeshInterior::fill(Imprint& imprint) const {
  const comm::Box& region = imprint.region;
  const std::int64_t length = region.extent()[0];
  std::vector<comm::Box> bands;
  comm::for_each_piece(region, 64 * length, [&](const comm::Box& band) { bands.push_back(band); });
  parallel_for(std::ssize(bands), [&](std::int64_t index) {
    comm::Box band = bands[index];
    std::vector<OpenShell> open;
    std::ranges::copy_if(open_, std::back_inserter(open), [&](const OpenShell& shell) {
      return !comm::intersection(shell.cells, band).empty();
    });
    band.high[0] = band.low[0] + 1;
    comm::for_each_cell(band, [&](const comm::Index3& first) {
      fill_row(first, open, std::span(imprint.inside).subspan(region.index_of(first), length));
    });
  });
}

}  // namespace lbm::solver
