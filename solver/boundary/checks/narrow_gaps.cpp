// A gap is narrow where a line along an axis has one or two fluid cells between two no-slip walls.
// Every wedge between touching bodies has some, so only a large share of them counts.
#include <fmt/format.h>

#include <algorithm>

#include "comm/records.hpp"
#include "solver/boundary/checks/wall_checks.hpp"

namespace lbm::solver {
namespace {

/// Finds cells among those at walls, quickly if they are asked for in rising order.
class WallCellFinder {
 public:
  explicit WallCellFinder(const Walls& walls) : cells_(walls.cells), next_(cells_.begin()) {}

  std::optional<std::size_t> place_of(std::int64_t cell) {
    if (cell < last_) next_ = std::ranges::lower_bound(cells_, cell, {}, &WallCell::cell);
    last_ = cell;
    while (next_ != cells_.end() && next_->cell < cell) ++next_;
    if (next_ == cells_.end() || next_->cell != cell) return std::nullopt;
    return next_ - cells_.begin();
  }

 private:
  const std::vector<WallCell>& cells_;
  std::vector<WallCell>::const_iterator next_;
  std::int64_t last_ = 0;
};

/// For each of Walls::cells, by its place in that list, which of its six sides have a wall, in the
/// order of the faces.
class WallSides {
 public:
  /// Collective.
  WallSides(const Problem& problem, const Walls& walls, const comm::World& world)
      : sides_(walls.cells.size()) {
    const codegen::Lattice& lattice = problem.link_lattice();
    side_of_.assign(lattice.size(), none);
    for (int side = 0; side < 2 * lattice.dimensions; ++side) {
      const int direction = lattice.index_of(comm::step_towards(side));
      side_of_[direction] = side;
      link_bits_[side] = 1U << direction;
    }
    for (std::size_t cell = 0; cell < sides_.size(); ++cell) {
      for (int side = 0; side < 6; ++side) {
        if ((walls.cells[cell].cut & link_bits_[side]) != 0) sides_[cell] |= 1U << side;
      }
    }
    WallCellFinder finder(walls);
    for (const Link& link : walls.links) {
      if (side_of(link) != none &&
          walls.surfaces[link.surface].boundary.type != io::Boundary::Type::wall) {
        sides_[finder.place_of(link.cell).value()] &= ~(1U << side_of(link));
      }
    }
    tell_cells_behind(problem, walls, world);
  }

  static constexpr int none = -1;

  /// The side that a link of the flow leaves through, unless it is diagonal.
  int side_of(const Link& link) const {
    return link.lattice == 0 ? side_of_[link.direction] : none;
  }

  /// The cells from a wall on this side to the one opposite, or 0 if they are more than two.
  int gap_at(std::size_t cell, int side) const {
    const unsigned bits = sides_[cell];
    if ((bits >> side & 1U) == 0) return 0;
    return (bits >> (side ^ 1) & 1U) != 0                 ? 1
           : (bits >> (next_cell + (side ^ 1)) & 1U) != 0 ? 2
                                                          : 0;
  }

  /// The least on any side.
  int gap_at(std::size_t cell) const {
    int least = 0;
    for (int side = 0; side < 6 && least != 1; ++side) {
      if (const int gap = gap_at(cell, side); gap != 0) least = gap;
    }
    return least;
  }

 private:
  /// The bits from here on are set if the neighbour on that side has a wall on that side.
  static constexpr int next_cell = 6;

  void tell_cells_behind(const Problem& problem, const Walls& walls, const comm::World& world) {
    struct Notice {
      comm::Index3 cell;
      std::int64_t side;
    };
    std::vector<WallCellFinder> finders(6, WallCellFinder(walls));
    const auto note = [&](const Notice& notice) {
      if (const auto cell = finders[notice.side].place_of(walls.block.index_of(notice.cell)))
        sides_[*cell] |= 1U << (next_cell + notice.side);
    };
    std::vector<std::vector<Notice>> notices(world.size());
    for (std::size_t i = 0; i < sides_.size(); ++i) {
      const WallCell& cell = walls.cells[i];
      const comm::Index3 place = walls.block.cell_at(cell.cell);
      for (int side = 0; side < 6 && cell.is_owned; ++side) {
        if ((sides_[i] >> side & 1U) == 0 || (cell.cut & link_bits_[side ^ 1]) != 0) continue;
        const comm::Index3 behind = comm::moved(place, comm::step_towards(side ^ 1));
        if (walls.block.contains(behind)) {
          note({behind, side});
        } else {
          const comm::Index3 wrapped = comm::wrapped(behind, problem.setup.domain.cells);
          notices[problem.decomposition.owner(wrapped)].push_back({wrapped, side});
        }
      }
    }
    std::ranges::for_each(comm::deliver_records(notices, world), note);
  }

  std::vector<std::uint16_t> sides_;
  std::vector<int> side_of_;  ///< For each direction.
  std::array<std::uint32_t, 6> link_bits_{};
};

/// Counts of cells or links by WallSides::gap_at, and the first cell of each count.
struct GapCensus {
  std::array<std::int64_t, 3> counts{};
  std::array<std::optional<comm::Index3>, 3> first_cells;

  void add(int gap, std::int64_t cell, const comm::Box& block) {
    if (counts[gap]++ == 0) first_cells[gap] = block.cell_at(cell);
  }
  std::int64_t narrow() const { return counts[1] + counts[2]; }
  int usual_gap() const { return counts[1] >= counts[2] ? 1 : 2; }
  const char* usual_width() const { return usual_gap() == 1 ? "one cell" : "two cells"; }
};

/// For each surface, of its links along the axes. Only the moving walls' are counted.
std::vector<GapCensus> census_of_surfaces(const Walls& walls, const WallSides& sides,
                                          const comm::World& world) {
  std::vector<GapCensus> surfaces(walls.surfaces.size());
  WallCellFinder finder(walls);
  const auto count = [&](std::size_t surface, std::int64_t cell, int side) {
    if (!is_moving_wall(walls.surfaces[surface].boundary)) return;
    surfaces[surface].add(sides.gap_at(finder.place_of(cell).value(), side), cell, walls.block);
  };
  // A face that slides has no rule for a link along its normal, so its diagonal links stand in.
  for (const Link& link : walls.links) {
    if (!link.is_owned) continue;
    if (const std::optional<int> face = walls.surfaces[link.surface].face) {
      if (link.lattice == 0) count(link.surface, link.cell, *face);
    } else if (sides.side_of(link) != WallSides::none) {
      count(link.surface, link.cell, sides.side_of(link));
    }
  }
  std::vector<std::int64_t> counts;
  for (const GapCensus& census : surfaces) {
    counts.insert(counts.end(), census.counts.begin(), census.counts.end());
  }
  world.sum(counts);
  for (std::size_t surface = 0; surface < surfaces.size(); ++surface) {
    std::copy_n(&counts[3 * surface], 3, surfaces[surface].counts.begin());
  }
  return surfaces;
}

GapCensus census_of_cells(const Walls& walls, const WallSides& sides, const comm::World& world) {
  GapCensus census;
  for (std::size_t i = 0; i < walls.cells.size(); ++i)
    if (walls.cells[i].is_owned) census.add(sides.gap_at(i), walls.cells[i].cell, walls.block);
  world.sum(census.counts);
  return census;
}

}  // namespace

std::optional<std::string> narrow_gap_warning(const Problem& problem, Walls& walls,
                                              const comm::World& world) {
  const io::Case& setup = problem.setup;
  const bool is_wide =
      std::all_of(setup.domain.cells.begin(), setup.domain.cells.begin() + setup.domain.dimensions,
                  [](std::int64_t cells) { return cells > 2; });
  if (setup.bodies.empty() && is_wide) return std::nullopt;
  const WallSides sides(problem, walls, world);
  const auto place_in = [&](const GapCensus& census) {
    return first_cell_text(setup.domain, census.first_cells[census.usual_gap()], world);
  };

  const std::vector<GapCensus> surfaces = census_of_surfaces(walls, sides, world);
  for (std::size_t surface = 0; surface < surfaces.size(); ++surface) {
    const GapCensus& census = surfaces[surface];
    const std::int64_t links = census.counts[0] + census.narrow();
    if (3 * census.narrow() <= links) continue;
    return fmt::format(
        "{}: along {}% of this moving wall the gap to the next wall is about {} wide, as at {}. "
        "The shear there is not resolved, so the force and torque may be far off. Use cells small "
        "enough that four or more span the gap.",
        setup.place_of(io::boundary_paths(setup).at(surface)), 100 * census.narrow() / links,
        census.usual_width(), place_in(census));
  }

  const GapCensus census = census_of_cells(walls, sides, world);
  if (2 * census.narrow() <= walls.fluid_cells) {
    for (std::size_t i = 0; i < walls.cells.size(); ++i) {
      if (sides.gap_at(i) != 0 && walls.cells[i].is_owned)
        walls.narrow_cells.push_back(walls.cells[i].cell);
    }
    return std::nullopt;
  }
  return fmt::format(
      "{}: {}% of the fluid lies in gaps between walls that are about {} wide, as at {}. The flow "
      "there is not resolved, so flow rates and forces may be far off. Use cells small enough that "
      "four or more span a gap.",
      setup.place_of("domain.cells"), 100 * census.narrow() / walls.fluid_cells,
      census.usual_width(), place_in(census));
}

}  // namespace lbm::solver
