#include "solver/moving/moving_shape.hpp"

#include <fmt/format.h>

#include <numbers>
#include <set>

#include "codegen/moving_wall.hpp"
#include "comm/failure.hpp"
#include "solver/geometry/parallel.hpp"
#include "solver/geometry/placed_body.hpp"
#include "solver/moving/distance_patch.hpp"

namespace lbm::solver {
namespace {

using Distances = codegen::DistanceFormat;

constexpr int bricks_of_patch = 4;  ///< Along each side.

/// Sums over nodes, with places in cells from the first node.
struct VolumeSums {
  double volume = 0;
  io::Vector3 first{};
  Matrix3 second{};

  void add(double share, const io::Vector3& place) {
    volume += share;
    first = stepped(first, share, place);
    for (int i = 0; i < 3; ++i) second[i] = stepped(second[i], share * place[i], place);
  }

  void add(const VolumeSums& other) {
    volume += other.volume;
    first = stepped(first, 1, other.first);
    for (int i = 0; i < 3; ++i) second[i] = stepped(second[i], 1, other.second[i]);
  }

  Inertia about(const io::Vector3& point, double node_volume) const {
    Inertia inertia{volume * node_volume};
    for (int i = 0; i < 3; ++i) {
      for (int j = 0; j < 3; ++j) {
        const double moment = node_volume * (second[i][j] - first[i] * point[j] -
                                             point[i] * first[j] + volume * point[i] * point[j]);
        inertia.tensor[i][j] -= moment;
        for (int k = 0; i == j && k < 3; ++k) inertia.tensor[k][k] += moment;
      }
    }
    return inertia;
  }
};

/// What a patch of bricks adds to a shape.
struct PatchFindings {
  std::vector<std::int32_t> numbers;  ///< Among its own bricks.
  std::vector<std::int16_t> distances;
  VolumeSums solid;
  VolumeSums dragged;
  std::vector<io::Vector3> skin;
  std::vector<io::Vector3> core;
  double thin_area = 0;
};

class ShapeSampler {
 public:
  ShapeSampler(const io::Case& setup, std::size_t index, const io::Domain& grid)
      : grid_(grid),
        body_(setup.moving_bodies[index]),
        key_("bodies." + body_.name),
        place_(setup.place_of(key_)) {
    if (auto* voxels = std::get_if<io::VoxelFile>(&body_.shape)) voxels->is_smoothed = false;
    sampled_.node_grid = grid.at_level(grid.level + 1);
    PlacedBody placed = place_shape(setup, body_, key_, sampled_.node_grid);
    sampled_.on_nodes = std::move(placed.shape);
    shape_ = {.body = index, .warnings = std::move(placed.warnings)};
    sampled_.wide_grid = grid;
    sampled_.wide_grid.spacing *= Distances::reach / foot_reach;
    sampled_.on_wide_cells =
        std::visit([&](const auto& given) { return make_shape(given, body_, sampled_.wide_grid); },
                   body_.shape);
    find_extent();
  }

  MovingShape take(double ramp_middle) && {
    std::vector<comm::Box> patches;
    const comm::Box all{{}, shape_.bricks};
    comm::for_each_cell(all, [&](const comm::Index3& brick) {
      if (std::ranges::all_of(brick, [](std::int64_t i) { return i % bricks_of_patch == 0; }))
        patches.push_back(comm::intersection(
            all, {brick, comm::moved(brick, {bricks_of_patch, bricks_of_patch, bricks_of_patch})}));
    });
    std::vector<PatchFindings> found(patches.size());
    parallel_for(std::ssize(patches),
                 [&](std::int64_t i) { found[i] = survey(patches[i], ramp_middle); });

    PatchFindings whole;
    shape_.directory.resize(all.volume());
    std::int32_t kept = 0;
    for (std::size_t i = 0; i < patches.size(); ++i) {
      const std::int32_t first = kept;
      auto number = found[i].numbers.begin();
      comm::for_each_cell(patches[i], [&](const comm::Index3& brick) {
        kept += *number >= 0 ? 1 : 0;
        shape_.directory[all.index_of(brick)] = *number + (*number >= 0 ? first : 0);
        ++number;
      });
      std::ranges::copy(found[i].distances, std::back_inserter(shape_.distances));
      std::ranges::copy(found[i].skin, std::back_inserter(shape_.skin));
      std::ranges::copy(found[i].core, std::back_inserter(shape_.core));
      whole.solid.add(found[i].solid);
      whole.dragged.add(found[i].dragged);
      whole.thin_area += found[i].thin_area;
    }
    weigh(whole);
    judge(whole);
    return std::move(shape_);
  }

 private:
  io::Vector3 place_of(const io::Vector3& point) const {
    io::Vector3 place{};
    for (int axis = 0; axis < grid_.dimensions; ++axis)
      place[axis] = (point[axis] - grid_.origin[axis]) / grid_.spacing;
    return place;
  }

  void find_extent() {
    const Shape& given = sampled_.on_nodes;
    const io::Motion& motion = *body_.motion;
    const auto* rod = std::get_if<io::Cylinder>(&body_.shape);
    shape_.bounds = {place_of(given.low), place_of(given.high)};
    double nodes = 1;
    for (int axis = 0; axis < 3; ++axis) {
      shape_.endless[axis] = axis >= grid_.dimensions || given.endless[axis] ||
                             (rod != nullptr && !rod->length && std::abs(rod->axis[axis]) == 1);
      shape_.bricks[axis] = 1;
      first_node_[axis] = sampled_.node_grid.cells[axis] / 2;
      if (shape_.endless[axis]) {
        if (!motion.turning || std::abs(motion.axis[axis]) == 1) continue;
        throw InputError(
            fmt::format("{}: it has no end along {}, so it can turn only about that axis. Make it "
                        "shorter than the domain",
                        place_, "xyz"[axis]));
      }
      const double low =
          std::floor((shape_.bounds.min[axis] - Distances::reach) * Distances::nodes_per_cell) - 1;
      const double length =
          (shape_.bounds.max[axis] + Distances::reach) * Distances::nodes_per_cell - low;
      if ((nodes *= length) > 0x1p34)
        throw InputError(place_ +
                         ": it is too large to move on cells this small. Check its units, or cut "
                         "off what never comes into the domain");
      first_node_[axis] = std::llround(low);
      shape_.bricks[axis] = std::llround(std::ceil(length / Distances::brick));
    }
    sampled_.endless = shape_.endless;
    shape_.first_node = place_of(sampled_.node_grid.centre_of(first_node_));
  }

  /// Those of some bricks, with the ones that they share with the next or without.
  comm::Box nodes_of(const comm::Box& bricks, int shared) const {
    comm::Box nodes;
    for (int axis = 0; axis < 3; ++axis) {
      nodes.low[axis] = first_node_[axis] + bricks.low[axis] * Distances::brick;
      nodes.high[axis] = first_node_[axis] +
                         (shape_.endless[axis] ? 1 : bricks.high[axis] * Distances::brick + shared);
    }
    return nodes;
  }

  void add_brick(const DistancePatch& patch, const comm::Index3& brick,
                 PatchFindings& found) const {
    const comm::Box nodes = nodes_of(comm::box_at(brick), 1);
    constexpr int side = Distances::brick + 1;
    std::vector<std::int16_t> values;
    comm::for_each_cell(
        {{}, {side, side, grid_.dimensions == 3 ? side : 1}}, [&](comm::Index3 node) {
          for (int axis = 0; axis < 3; ++axis)
            node[axis] = std::min(nodes.low[axis] + node[axis], nodes.high[axis] - 1);
          values.push_back(static_cast<std::int16_t>(
              std::lround(std::max(patch.deepened(node), -Distances::reach) / Distances::unit)));
        });
    const auto [least, most] = std::ranges::minmax(values);
    if (least == most && std::abs(least) * Distances::unit == Distances::reach) {
      found.numbers.push_back(least > 0 ? Distances::outside : Distances::inside);
      return;
    }
    found.numbers.push_back(static_cast<std::int32_t>(found.distances.size() / values.size()));
    std::ranges::copy(values, std::back_inserter(found.distances));
  }

  PatchFindings survey(const comm::Box& bricks, double ramp_middle) const {
    const DistancePatch patch(sampled_, nodes_of(bricks, 1),
                              ramp_middle - codegen::WallRamp::half_width);
    PatchFindings found{.thin_area = patch.thin_area()};
    comm::for_each_cell(bricks, [&](const comm::Index3& brick) { add_brick(patch, brick, found); });
    comm::for_each_cell(nodes_of(bricks, 0), [&](const comm::Index3& node) {
      const double distance = patch.exact(node);
      if (distance > MovingShape::point_reach) return;
      const comm::Index3 own = comm::Box{node}.relative_to(first_node_).low;
      const io::Vector3 place = stepped({}, 1.0 / Distances::nodes_per_cell, vector_of(own));
      found.solid.add(std::clamp(0.5 - distance * Distances::nodes_per_cell, 0.0, 1.0), place);
      if (distance < 1) found.dragged.add(1, place);
      if (std::ranges::all_of(own, [](std::int64_t i) {
            return i % (std::int64_t{2} * Distances::nodes_per_cell) == 0;
          }))
        (distance < -MovingShape::point_reach ? found.core : found.skin).push_back(place);
    });
    return found;
  }

  void weigh(const PatchFindings& whole) {
    const io::Motion& motion = *body_.motion;
    if (shape_.skin.empty())
      throw InputError(place_ +
                       ": it has no surface. Check its size, and the picture from --dry-run");
    double node_volume = 1;
    for (int axis = 0; axis < grid_.dimensions; ++axis)
      node_volume *= shape_.endless[axis] ? static_cast<double>(grid_.cells[axis])
                                          : 1.0 / Distances::nodes_per_cell;
    if (motion.is_free() && whole.solid.volume < 0.02 * whole.dragged.volume)
      throw InputError(place_ +
                       ": a free body needs a mass, and this one has next to no volume. Close its "
                       "mesh, or use smaller cells");
    const bool is_weighed = motion.is_free() && !std::holds_alternative<io::Sphere>(body_.shape);
    const io::Vector3 centroid = stepped({}, 1 / whole.solid.volume, whole.solid.first);
    shape_.centre = is_weighed ? stepped(shape_.first_node, 1, centroid)
                               : place_of(motion.center.value_or(sampled_.on_nodes.centre));
    io::Vector3 pivot = stepped(shape_.centre, -1, shape_.first_node);
    for (int axis = 0; axis < 3; ++axis) {
      if (!shape_.endless[axis]) continue;
      pivot[axis] = 0;
      if (motion.is_free() && axis < grid_.dimensions)
        shape_.centre[axis] = static_cast<double>(grid_.cells[axis]) / 2;
    }
    shape_.inertia = whole.solid.about(pivot, node_volume);
    shape_.dragged = whole.dragged.about(pivot, node_volume);
    for (std::vector<io::Vector3>* points : {&shape_.skin, &shape_.core}) {
      for (io::Vector3& point : *points) point = stepped(point, -1, pivot);
    }
  }

  void judge(const PatchFindings& whole) {
    const auto warn = [&](const std::string& text) {
      shape_.warnings.push_back(place_ + ": " + text);
    };
    const auto bounded_axes = std::ranges::count(shape_.endless, false);
    if (whole.thin_area > 0 && whole.thin_area >= std::pow(4, bounded_axes - 1) *
                                                      std::pow(Distances::nodes_per_cell,
                                                               bounded_axes - grid_.dimensions)) {
      warn(fmt::format(
          "parts of it are thinner than a cell. So that they do not leak, they act as if {} cells "
          "({:.3g}) thick, and their force wobbles as they cross cells. Use smaller cells if that "
          "matters.",
          DistancePatch::least_thickness, DistancePatch::least_thickness * grid_.spacing));
    }
    double longest = 0;
    for (int axis = 0; axis < grid_.dimensions; ++axis) {
      if (shape_.endless[axis]) continue;
      const double length = shape_.bounds.max[axis] - shape_.bounds.min[axis];
      longest = std::max(longest, length);
      const double excess = length - static_cast<double>(grid_.cells[axis]);
      if (grid_.periodic[axis] && excess > -0.5 && excess < 3)
        warn(
            fmt::format("its ends meet round the periodic axis {}, and may leak there. Make it "
                        "three cells longer than the domain.",
                        "xyz"[axis]));
    }
    if (constexpr double fewest_cells = 8; bounded_axes > 1 && longest < fewest_cells * (1 - 1e-9))
      warn(
          fmt::format("it is only {:.2g} cells long, and its surface is spread over two, so its "
                      "force may be far off. Give it {} cells or more.",
                      longest, fewest_cells));
  }

  io::Domain grid_;
  io::Body body_;
  std::string key_;
  std::string place_;
  SampledShape sampled_;
  comm::Index3 first_node_{};
  MovingShape shape_;
};

}  // namespace

MovingShape make_moving_shape(const io::Case& setup, std::size_t body, const io::Domain& grid,
                              double ramp_middle) {
  return ShapeSampler(setup, body, grid).take(ramp_middle);
}

std::vector<io::Vector3> swept_arms(const MovingShape& shape, const io::Motion& motion) {
  std::vector<io::Vector3> arms = shape.skin;
  std::ranges::copy(shape.core, std::back_inserter(arms));
  if (!motion.turning) return arms;
  std::set<std::array<std::int64_t, 2>> rings;
  std::vector<io::Vector3> turned;
  for (const io::Vector3& arm : arms) {
    const double radius = length_of(cross(motion.axis, arm));
    if (!rings.insert({std::llround(1.25 * radius), std::llround(1.25 * inner(motion.axis, arm))})
             .second)
      continue;
    const int points = 1 + static_cast<int>(2 * std::numbers::pi * radius);
    for (int i = 0; i < points; ++i)
      turned.push_back(
          Rotation{}.turned(stepped({}, 2 * std::numbers::pi * i / points, motion.axis)).of(arm));
  }
  return turned;
}

}  // namespace lbm::solver
