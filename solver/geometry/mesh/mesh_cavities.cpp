// Which shells lie wholly within others. Bounding boxes say which may, and lines decide.
#include <iterator>
#include <numeric>
#include <tuple>

#include "solver/geometry/mesh/line_index.hpp"

namespace lbm::solver {
namespace {

/// Where an inner shell's crossings lie, as far as an outer shell is concerned.
struct Nesting {
  std::uint32_t outer = 0;
  bool is_boxed = false;  ///< Whether the outer bounding box holds the inner.
  std::int64_t inside = 0;
  std::int64_t outside = 0;
  std::int64_t beside = 0;   ///< On lines that miss the outer shell.
  std::int64_t unknown = 0;  ///< On lines through a hole in it.
};

bool box_holds(const comm::Box& outer, const comm::Box& inner) {
  // Copies of a part may differ by round-off.
  constexpr std::int64_t margin = ticks_per_cell >> 12;
  for (int axis = 0; axis < 3; ++axis) {
    if (inner.low[axis] - outer.low[axis] < margin) return false;
    if (outer.high[axis] - inner.high[axis] < margin) return false;
  }
  return true;
}

/// For each shell, those that may hold it. Sweeps along x, so that a pack of many parts is not
/// compared pair by pair.
std::vector<std::vector<Nesting>> possible_nestings(const std::vector<Shell>& shells) {
  std::vector<std::uint32_t> order(shells.size() - 1);
  std::iota(order.begin(), order.end(), GridMesh::sheets + 1);
  std::ranges::stable_sort(order, {}, [&](std::uint32_t i) { return shells[i].bounds.low[0]; });
  std::vector<std::vector<Nesting>> nestings(shells.size());
  std::vector<std::uint32_t> reaching;
  for (const std::uint32_t index : order) {
    const Shell& shell = shells[index];
    std::erase_if(reaching,
                  [&](std::uint32_t i) { return shells[i].bounds.high[0] < shell.bounds.low[0]; });
    for (const std::uint32_t other : reaching) {
      if (box_holds(shells[other].bounds, shell.bounds)) {
        nestings[index].push_back({other, true});
      } else if (!shell.is_closed && !shells[other].is_closed &&
                 !comm::intersection(shell.bounds, shells[other].bounds).empty()) {
        // The inner tube of an annulus may be as long as the outer, or longer.
        nestings[index].push_back({other});
        nestings[other].push_back({index});
      }
    }
    reaching.push_back(index);
  }
  return nestings;
}

void tally_crossing(const GridMesh& placed, const codegen::Velocity& line,
                    const LineIndex::Crossing& inner, LineIndex::Crossings outer,
                    Nesting& nesting) {
  std::uint64_t before = 0;
  std::uint64_t all = 0;
  for (const LineIndex::Crossing& crossing : outer) {
    all = placed.transit(crossing.triangle, line).tally_after(all);
    if (std::tie(crossing.before, crossing.fraction) < std::tie(inner.before, inner.fraction)) {
      before = all;
    }
  }
  ++(outer.empty() ? nesting.beside
     : all != 0    ? nesting.unknown
     : before != 0 ? nesting.inside
                   : nesting.outside);
}

/// Whether a shell sticks out of another only along axes on which that one is an open tube.
/// `shadows` counts the outer one's crossings along each axis.
bool leaves_by_open_ends(const Shell& inner, const Shell& outer, const comm::Index3& shadows) {
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t overhang = std::max(outer.bounds.low[axis] - inner.bounds.low[axis],
                                           inner.bounds.high[axis] - outer.bounds.high[axis]);
    if (overhang > ticks_per_cell && 4 * shadows[axis] > std::ranges::max(shadows)) return false;
  }
  return true;
}

bool is_nested(const Nesting& nesting, const Shell& outer) {
  if (outer.is_closed) return nesting.outside + nesting.beside == 0;
  // A line through two holes may mislead.
  constexpr std::int64_t outvoted = 50;
  if (nesting.is_boxed) return outvoted * nesting.outside <= nesting.inside;
  return outvoted * (nesting.outside + nesting.unknown) < nesting.inside;
}

}  // namespace

void find_cavities(GridMesh& placed) {
  std::vector<Shell>& shells = placed.shells;
  std::vector<std::vector<Nesting>> nestings = possible_nestings(shells);
  std::vector<bool> takes_part(shells.size());
  comm::Box bounds;
  for (std::size_t inner = 0; inner < shells.size(); ++inner) {
    for (const Nesting& nesting : nestings[inner]) {
      takes_part[inner] = takes_part[nesting.outer] = true;
      bounds = hull_of(bounds, shells[inner].bounds);
    }
  }
  if (bounds.empty()) return;
  std::vector<std::uint32_t> triangles;
  for (std::size_t shell = 0; shell < shells.size(); ++shell) {
    if (takes_part[shell])
      std::ranges::copy(shells[shell].triangles, std::back_inserter(triangles));
  }

  std::vector<comm::Index3> shadows(shells.size());
  for (int axis = 0; axis < 3; ++axis) {
    LineIndex index = LineIndex::over(survey_lines[axis], bounds, 512);
    index.build(placed, triangles);
    for (std::int64_t line = 0; line < index.line_count(); ++line) {
      for (const LineIndex::Crossing& crossing : index.on(line)) {
        ++shadows[crossing.shell][axis];
        for (Nesting& nesting : nestings[crossing.shell]) {
          tally_crossing(placed, survey_lines[axis], crossing,
                         LineIndex::of_shell(index.on(line), nesting.outer), nesting);
        }
      }
    }
  }

  const auto size_of = [&](std::uint32_t shell) {
    return length_of(vector_of(shells[shell].bounds.extent()));
  };
  for (std::size_t inner = 0; inner < shells.size(); ++inner) {
    std::optional<std::uint32_t>& holder = shells[inner].holder;
    for (const Nesting& nesting : nestings[inner]) {
      const Shell& outer = shells[nesting.outer];
      if (!is_nested(nesting, outer)) continue;
      if (!leaves_by_open_ends(shells[inner], outer, shadows[nesting.outer])) continue;
      if (!holder || size_of(nesting.outer) < size_of(*holder)) holder = nesting.outer;
    }
  }
}

}  // namespace lbm::solver
