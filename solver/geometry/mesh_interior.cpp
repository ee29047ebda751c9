#include "solver/geometry/mesh_interior.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <span>
#include <tuple>

#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

/// The three axes always vote. The diagonals break a tie, one after another.
constexpr std::array<codegen::Velocity, 7> voting_lines{
    {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {1, 1, 1}, {1, -1, 1}, {1, 1, -1}, {1, -1, -1}}};

/// A spatial index: for each line of one direction, where the open or the closed shells cross it.
class LineIndex {
 public:
  struct Crossing {
    std::int64_t line;
    std::uint32_t shell;
    std::int32_t before;  ///< The last cell before it, along the line.
  };

  LineIndex(const codegen::Velocity& velocity, const comm::Box& region)
      : caster_(velocity, region) {}

  void build(const GridMesh& placed, bool open) {
    for (std::size_t triangle = 0; triangle < placed.mesh.triangles.size(); ++triangle) {
      const std::uint32_t shell = placed.mesh.shell_of[triangle];
      if ((shell == io::Mesh::open_shell) != open) continue;
      caster_.cast(placed.corners(triangle), [&](const comm::Index3& place, double) {
        crossings_.push_back({caster_.line_of(place), shell, static_cast<std::int32_t>(place[2])});
      });
    }
    std::ranges::sort(crossings_, {},
                      [](const Crossing& c) { return std::tie(c.line, c.shell, c.before); });
    firsts_.resize(caster_.line_count() + 1);
    for (const Crossing& crossing : crossings_) ++firsts_[crossing.line + 1];
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
  }

  /// Sorted by shell, then along the line.
  std::span<const Crossing> through(const comm::Index3& cell) const {
    const std::int64_t line = caster_.line_of(caster_.sheared(cell));
    return {crossings_.data() + firsts_[line], crossings_.data() + firsts_[line + 1]};
  }

  /// 1 for inside, -1 for outside, and 0 if the line goes in and never comes out.
  int vote(const comm::Index3& cell) const {
    const auto crossings = through(cell);
    if (crossings.size() % 2 != 0) return 0;
    const auto next =
        std::ranges::lower_bound(crossings, caster_.sheared(cell)[2], {}, &Crossing::before);
    return (next - crossings.begin()) % 2 != 0 ? 1 : -1;
  }

 private:
  LineCaster caster_;
  std::vector<Crossing> crossings_;
  std::vector<std::uint32_t> firsts_;
};

bool wins_vote(std::span<const LineIndex> voters, const comm::Index3& cell) {
  int votes = voters[0].vote(cell) + voters[1].vote(cell);
  for (std::size_t i = 2; i < voters.size() && (i == 2 ? std::abs(votes) < 2 : votes == 0); ++i) {
    votes += voters[i].vote(cell);
  }
  return votes > 0;
}

}  // namespace

void fill_interior(const GridMesh& placed, Imprint& imprint, int threads) {
  const comm::Box& region = imprint.region;
  std::vector<LineIndex> indices{{voting_lines[0], region}};
  if (placed.mesh.open_edges > 0) {
    for (const codegen::Velocity& velocity : voting_lines) indices.emplace_back(velocity, region);
  }
  parallel_for(std::ssize(indices), threads,
               [&](std::int64_t i) { indices[i].build(placed, i > 0); });
  const std::span<const LineIndex> voters = std::span(indices).subspan(1);

  // Each depth of nesting has a bit, and a cell is inside if an odd number of them are set.
  const auto bit_of = [&](std::uint32_t shell) { return 1U << placed.mesh.nesting[shell] % 8; };
  const comm::Index3 size = region.extent();
  parallel_for(size[1] * size[2], threads, [&](std::int64_t row) {
    const comm::Index3 first = region.cell_at(row * size[0]);
    const std::span<std::uint8_t> cells(imprint.inside.data() + row * size[0], size[0]);
    const auto crossings = indices[0].through(first);
    for (std::size_t i = 0; i + 1 < crossings.size(); i += 2) {
      const auto from = std::max<std::int64_t>(crossings[i].before + 1 - first[0], 0);
      const auto to = std::min<std::int64_t>(crossings[i + 1].before + 1 - first[0], size[0]);
      const unsigned bit = bit_of(crossings[i].shell);
      for (std::int64_t x = from; x < to; ++x) cells[x] |= bit;
    }
    for (std::int64_t x = 0; x < size[0]; ++x) {
      if (!voters.empty() && wins_vote(voters, {first[0] + x, first[1], first[2]})) {
        cells[x] |= bit_of(io::Mesh::open_shell);
      }
      if (cells[x] > 1) cells[x] = std::popcount(cells[x]) % 2;
    }
  });
}

}  // namespace lbm::solver
