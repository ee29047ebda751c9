#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>

#include "io/case/tables.hpp"
#include "solver/boundary/axis_cuts.hpp"
#include "solver/geometry/duct_ends.hpp"
#include "solver/observers/cell_values.hpp"
#include "solver/observers/observer.hpp"
#include "solver/observers/stencil.hpp"

namespace lbm::solver {
namespace {

/// A face that has no cell centre between it and a point.
struct NearFace {
  int axis = 0;
  double share = 0;  ///< How far the point is on the way from the last centres to the face.
  io::Vector3 foot{};
  const io::Boundary* boundary = nullptr;
};

struct ProbePoint {
  io::Vector3 place{};
  std::vector<NearFace> faces;  ///< The one with the last word is last.

  /// With the point moved in to the last centres, away from each subset of the faces.
  std::vector<Stencil> stencils;

  const Foot* foot = nullptr;  ///< On a body within a cell of it.
  WallStencil from_foot;

  std::vector<ProbePoint>
      in_body;  ///< At most one: the same point among the cells of a body that conducts.
  const io::Body* within = nullptr;  ///< That body, for such a point.
};

io::Vector3 probe_in_cells(const io::Vector3& place, const io::Domain& domain) {
  io::Vector3 point{};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    point[axis] = (place[axis] - domain.origin[axis]) / domain.spacing - 0.5;
  }
  return point;
}

/// The level that owns the cell with this place. On an interface, the finer one.
int level_at(const Problem& problem, const io::Vector3& place) {
  for (int level = problem.levels() - 1; level > 0; --level) {
    const io::Domain& domain = problem.at_level(level).setup.domain;
    const io::Vector3 point = probe_in_cells(place, domain);
    comm::Box touched{{}, {1, 1, 1}};
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      touched.low[axis] = std::llround(point[axis] - 1e-6);
      touched.high[axis] = std::llround(point[axis] + 1e-6) + 1;
    }
    bool is_in = false;
    problem.at_level(level).cells->region.for_each_run(touched,
                                                       [&](const comm::Box&) { is_in = true; });
    if (is_in) return level;
  }
  return 0;
}

/// Collective. The flags are `unheld` where the level has no cell, and else what `flag_at` says.
template <typename FlagAt>
std::vector<Surroundings> survey_points(const RunView& run, const std::vector<io::Vector3>& places,
                                        int unheld, const FlagAt& flag_at) {
  const io::Domain& domain = run.setup().domain;
  std::vector<Surroundings> all;
  for (const io::Vector3& place : places) {
    comm::Box box = stencil_reach(probe_in_cells(place, domain), domain.dimensions);
    for (int axis = 0; axis < 3; ++axis) {
      if (domain.periodic[axis]) continue;
      box.low[axis] = std::max<std::int64_t>(box.low[axis], 0);
      box.high[axis] = std::min(box.high[axis], domain.cells[axis]);
    }
    all.push_back({box});
  }
  if (run.setup().bodies.empty()) return all;

  std::vector<std::int64_t> flags;
  for (const Surroundings& around : all) {
    comm::for_each_cell(around.box, [&](const comm::Index3& unwrapped) {
      const comm::Index3 cell = comm::wrapped(unwrapped, domain.cells);
      std::int64_t& flag = flags.emplace_back();
      if (!run.problem.holds(cell)) flag = run.world.is_root() ? unheld : 0;
      if (!run.problem.holds(cell) || !run.walls.block.contains(cell)) return;
      flag = flag_at(cell);
    });
  }
  run.world.sum(flags);
  auto next = flags.begin();
  for (Surroundings& around : all) {
    around.flags.assign(next, next + around.box.volume());
    next += around.box.volume();
  }
  return all;
}

ProbePoint locate_probe(const io::Case& setup, const io::Vector3& place,
                        const Surroundings& around) {
  const io::Domain& domain = setup.domain;
  const io::Vector3 point = probe_in_cells(place, domain);
  io::Vector3 inner = point;
  ProbePoint probe{place};
  for (int axis = 0; axis < domain.dimensions; ++axis) {
    inner[axis] = std::clamp<double>(point[axis], 0, domain.cells[axis] - 1);
    if (domain.periodic[axis] || inner[axis] == point[axis]) continue;
    const int side = point[axis] < 0 ? 0 : 1;
    const double share = 2 * std::abs(point[axis] - inner[axis]);
    NearFace face{axis, share > 1 - 1e-9 ? 1 : share, place};
    face.foot[axis] = domain.origin[axis] + side * domain.size[axis];
    face.boundary = &face_boundary_at(setup, 2 * axis + side, face.foot);
    probe.faces.push_back(face);
  }
  // As for the links, an edge belongs to its resting wall.
  std::ranges::stable_sort(probe.faces, {}, [](const NearFace& face) {
    return std::pair(face.share, face.boundary->is_resting_wall());
  });
  for (unsigned subset = 0; subset < 1U << probe.faces.size(); ++subset) {
    io::Vector3 moved = point;
    for (std::size_t i = 0; i < probe.faces.size(); ++i) {
      if ((subset >> i & 1) != 0) moved[probe.faces[i].axis] = inner[probe.faces[i].axis];
    }
    Stencil& stencil = probe.stencils.emplace_back(stencil_at(moved, around));
    for (StencilTerm& term : stencil) term.cell = comm::wrapped(term.cell, domain.cells);
  }
  if (std::ranges::any_of(probe.stencils, &Stencil::empty)) probe.stencils.clear();
  return probe;
}

void tie_to_body(ProbePoint& probe, const RunView& run, const Surroundings& around) {
  const io::Domain& domain = run.setup().domain;
  const auto found = run.walls.probe_feet.find(probe.place);
  if (found == run.walls.probe_feet.end() || probe.stencils.empty()) return;
  const io::Vector3 point = probe_in_cells(probe.place, domain);
  const auto holds_foot = [&](const io::Opening& opening) {
    return distance_to(*opening.end, found->second.place) < 0.01 * domain.spacing;
  };
  if (std::ranges::any_of(run.setup().openings, holds_foot)) return;

  // A surface that cuts no link nearby is no wall, as where two parts of a duct overlap.
  bool is_wall = false;
  comm::for_each_cell(around.box, [&](const comm::Index3& cell) {
    is_wall = is_wall || (around.flags[around.box.index_of(cell)] != 0 &&
                          distance_between(vector_of(cell), point) < 2);
  });
  if (!is_wall) return;

  double to_face = 1;
  for (const NearFace& face : probe.faces) {
    const io::Boundary::Type type = face.boundary->type;
    if (type != io::Boundary::Type::wall && type != io::Boundary::Type::velocity) continue;
    to_face = std::min(to_face, (1 - face.share) / 2);
  }
  probe.foot = &found->second;
  probe.from_foot = wall_stencil_at(point, stepped(point, 1, probe.foot->offset), to_face, around);
  for (StencilTerm& term : probe.from_foot.change)
    term.cell = comm::wrapped(term.cell, domain.cells);
}

/// If the point is in a body that conducts, or on it, gives it that body's cells too. `media` has
/// each cell's.
void look_into_body(ProbePoint& probe, const io::Case& setup, const Surroundings& around,
                    Surroundings media) {
  const io::Vector3 point = probe_in_cells(probe.place, setup.domain);
  std::pair<double, std::int64_t> nearest(1, 0);
  double to_fluid = INFINITY;
  comm::for_each_cell(media.box, [&](const comm::Index3& cell) {
    const std::int64_t index = media.box.index_of(cell);
    const double distance = distance_between(vector_of(cell), point);
    if (media.flags[index] != 0) nearest = std::min(nearest, {distance, media.flags[index]});
    if ((around.flags[index] & Surroundings::solid) == 0) to_fluid = std::min(to_fluid, distance);
  });
  const bool is_in_fluid =
      probe.foot != nullptr ? !probe.from_foot.change.empty() : to_fluid < nearest.first;
  if (nearest.second == 0 || is_in_fluid) return;
  for (std::int64_t& flag : media.flags) flag = flag == nearest.second ? 0 : Surroundings::solid;
  probe.in_body = {locate_probe(setup, probe.place, media)};
  probe.in_body.front().within = &setup.bodies[nearest.second - 1];
}

/// Those points of a probe that lie on one level.
class LevelProbe {
 public:
  /// Collective.
  LevelProbe(const RunView& run, const std::vector<io::Vector3>& places) : run_(run) {
    AxisCuts cuts(run.problem, run.walls);
    const std::vector<Surroundings> around =
        survey_points(run, places, Surroundings::solid, [&](const comm::Index3& cell) {
          return run.walls.is_solid(cell) ? Surroundings::solid : cuts.at(cell);
        });
    const std::vector<Surroundings> media =
        !run.walls.conductors ? std::vector<Surroundings>{}
                              : survey_points(run, places, 0, [&](const comm::Index3& cell) {
                                  return run.walls.medium_at(cell);
                                });
    run.world.together([&] {
      for (std::size_t i = 0; i < around.size(); ++i) {
        points_.push_back(locate_probe(run.setup(), places[i], around[i]));
        tie_to_body(points_.back(), run, around[i]);
        if (!media.empty()) look_into_body(points_.back(), run.setup(), around[i], media[i]);
      }
    });
    list_cells();
  }

  bool is_all_in_bodies() const {
    return std::ranges::all_of(points_, [](const ProbePoint& point) {
      return point.stencils.empty() && point.in_body.empty();
    });
  }

  /// Collective.
  std::vector<double> gather_cells() const {
    std::vector<double> values(slots_.size() * width());
    if (!own_cells_.empty()) {
      const std::vector<double> own = run_.level().read_points(own_cells_);
      for (std::size_t i = 0; i < own_cells_.size(); ++i) {
        const auto slot = std::span(values).subspan(slots_.at(own_cells_[i]) * width(), width());
        std::copy_n(own.begin() + i * width(), width(), slot.begin());
        to_case_units(run_.level(), slot);
      }
    }
    run_.world.share(values);
    return values;
  }

  std::vector<double> row_of(std::size_t index, const std::vector<double>& cells) const {
    const ProbePoint& point = points_[index];
    const int dimensions = run_.setup().domain.dimensions;
    std::vector<double> row{run_.time()};
    row.insert(row.end(), point.place.begin(), point.place.begin() + dimensions);
    for (int axis = 0; axis < dimensions; ++axis)
      row.push_back(value_at(point, CellValue::velocity + axis, cells));
    row.push_back(value_at(point, CellValue::density_excess, cells));
    for (int value = CellValue::scalars; value < width(); ++value)
      row.push_back(value_at(point, value, cells));
    return row;
  }

 private:
  int width() const { return run_.level().values_per_cell(); }

  void list_cells() {
    const auto list = [&](const Stencil& stencil) {
      for (const StencilTerm& term : stencil) {
        const bool is_new = slots_.emplace(term.cell, slots_.size()).second;
        if (is_new && run_.walls.block.contains(term.cell)) own_cells_.push_back(term.cell);
      }
    };
    for (const ProbePoint& point : points_) {
      std::ranges::for_each(point.stencils, list);
      list(point.from_foot.change);
      for (const ProbePoint& inner : point.in_body) std::ranges::for_each(inner.stencils, list);
    }
  }

  double sum_over(const Stencil& stencil, int value, const std::vector<double>& cells) const {
    double sum = 0;
    for (const StencilTerm& term : stencil) {
      sum += term.weight * cells[slots_.at(term.cell) * width() + value];
    }
    return sum;
  }

  /// What the body near a point sets one of the values to, if it sets it.
  std::optional<double> value_on_body(const ProbePoint& point, int value) const {
    if (point.foot == nullptr) return std::nullopt;
    const io::Boundary& boundary = run_.setup().bodies[point.foot->body].boundary;
    if (boundary.flow_rate && value < CellValue::scalars) return std::nullopt;
    if (value == CellValue::density_excess) return std::nullopt;
    return prescribed_value(boundary, 0, value, point.foot->place, run_.time());
  }

  double value_at(const ProbePoint& point, int value, const std::vector<double>& cells) const {
    for (const ProbePoint& inner : point.in_body) {
      if (value >= CellValue::scalars && inner.within->scalars.contains(value - CellValue::scalars))
        return value_at(inner, value, cells);
    }
    if (point.stencils.empty()) return 0;
    std::array<double, 3> on_face{};
    unsigned subset = 0;
    for (std::size_t i = 0; i < point.faces.size(); ++i) {
      const NearFace& face = point.faces[i];
      const auto given = prescribed_value(*face.boundary, face.axis, value, face.foot, run_.time());
      if (given && (point.within == nullptr || !face.boundary->is_open())) subset |= 1U << i;
      on_face[i] = given.value_or(0);
    }
    double result = sum_over(point.stencils[subset], value, cells);
    for (std::size_t i = 0; i < point.faces.size(); ++i) {
      if ((subset >> i & 1) != 0) result = std::lerp(result, on_face[i], point.faces[i].share);
    }
    if (const std::optional<double> on_body = value_on_body(point, value)) {
      result = std::lerp(result, *on_body + sum_over(point.from_foot.change, value, cells),
                         point.from_foot.share);
    }
    return result;
  }

  RunView run_;
  std::vector<ProbePoint> points_;
  std::map<comm::Index3, std::size_t> slots_;  ///< Each cell's place among those gathered.
  std::vector<comm::Index3> own_cells_;
};

class Probe {
 public:
  Probe(const RunView& run, const io::ProbeOutput& output)
      : run_(run),
        table_(run.files.announce_table(io::table_file("probes", output.name),
                                        io::probe_columns(run.setup()))) {
    std::map<int, std::vector<io::Vector3>> places;
    for (const io::Vector3& place : output.points) {
      const int level = level_at(run.problem, place);
      points_.emplace_back(level, places[level].size());
      places[level].push_back(place);
    }
    bool is_all_in_bodies = true;
    for (const auto& [level, own] : places) {
      const LevelProbe& part = parts_.try_emplace(level, run.at_level(level), own).first->second;
      is_all_in_bodies = is_all_in_bodies && part.is_all_in_bodies();
    }
    if (!is_all_in_bodies) return;
    run.warn(
        fmt::format("{}: every point lies inside a body, so the probe will read 0. Move it "
                    "into the fluid or onto the surface.",
                    run.setup().place_of("output.probes." + output.name)));
  }

  void write_rows() const {
    std::map<int, std::vector<double>> cells;
    for (const auto& [level, part] : parts_) cells[level] = part.gather_cells();
    run_.files.on_root([&] {
      for (const auto& [level, index] : points_)
        run_.files.add_row(table_, run_.step(), parts_.at(level).row_of(index, cells[level]));
    });
  }

 private:
  const RunView& run_;
  int table_;
  std::map<int, LevelProbe> parts_;
  std::vector<std::pair<int, std::size_t>> points_;  ///< Each one's level, and its place there.
};

}  // namespace

Observer probe_observer(const RunView& run, const io::ProbeOutput& probe) {
  return {Observer::Kind::rows, probe.schedule,
          [made = std::make_shared<const Probe>(run, probe)] { made->write_rows(); }};
}

}  // namespace lbm::solver
