#include "solver/near_wall/model_plan.hpp"

#include <algorithm>
#include <tuple>

#include "solver/geometry/parallel.hpp"
#include "solver/geometry/vectors.hpp"
#include "solver/near_wall/wish_list.hpp"

namespace lbm::solver {
namespace {

using Constants = codegen::WallConstants;

/// A gap is looked across for twice the sample's height.
constexpr int model_reach = static_cast<int>(2 * Constants::height) + 1;

comm::Offset nearest_offset(const io::Vector3& point) {
  return {static_cast<int>(std::lround(point[0])), static_cast<int>(std::lround(point[1])),
          static_cast<int>(std::lround(point[2]))};
}

comm::Offset offset_between(const comm::Offset& from, const comm::Offset& to) {
  return {to[0] - from[0], to[1] - from[1], to[2] - from[2]};
}

/// Where a walk along the normal has come to.
struct Walk {
  comm::Offset offset{};
  double length = 0;
  bool is_blocked = false;
};

Walk walk_along(const NearbyWalls& nearby, const comm::Index3& start, const io::Vector3& normal,
                double length) {
  Walk walk;
  while (walk.length < length) {
    const double further = std::min(walk.length + 0.5, length);
    const comm::Offset next = nearest_offset(stepped({}, further, normal));
    const comm::Index3 cell = nearby.moved(start, walk.offset);
    const comm::Offset step = offset_between(walk.offset, next);
    if (next != walk.offset && !nearby.neighbour(cell, step)) {
      walk.is_blocked = nearby.is_blocked(cell, step);
      break;
    }
    walk = {next, further};
  }
  return walk;
}

struct WallSample {
  double height = 0;
  std::array<comm::Index3, 8> cells{};
  std::array<double, 8> weights{};
};

/// In a gap it lies no higher than the middle. Only corners that the walk reaches count.
WallSample sample_above(const NearbyWalls& nearby, int dimensions, const comm::Index3& start,
                        const WallFoot& foot) {
  const Walk across =
      walk_along(nearby, start, foot.normal, 2 * Constants::height - foot.distance());
  const double room = foot.distance() + across.length;
  const double height = std::min(Constants::height, across.is_blocked ? (room + 0.5) / 2 : room);
  const Walk walk = walk_along(nearby, start, foot.normal, height - foot.distance());
  const io::Vector3 point = stepped({}, walk.length, foot.normal);
  const comm::Index3 anchor = nearby.moved(start, walk.offset);

  WallSample sample{std::max(foot.distance() + walk.length, 0.25)};
  double sum = 0;
  for (int corner = 0; corner < 1 << dimensions; ++corner) {
    comm::Offset step{};
    double weight = 1;
    for (int axis = 0; axis < dimensions; ++axis) {
      const double past = point[axis] - walk.offset[axis];
      const bool leaves = (corner >> axis & 1) != 0;
      step[axis] = !leaves ? 0 : past < 0 ? -1 : 1;
      weight *= leaves ? std::abs(past) : 1 - std::abs(past);
    }
    const auto cell = weight > 0 ? nearby.neighbour(anchor, step) : std::nullopt;
    sample.cells[corner] = cell.value_or(anchor);
    sum += sample.weights[corner] = cell ? weight : 0;
  }
  for (double& weight : sample.weights) weight /= sum;
  return sample;
}

/// A cell near a modelled wall, and the cut cell whose foot is nearest to it.
struct LayerCell {
  comm::Index3 cell{};
  const NearbyWalls::CutCell* parent = nullptr;
  comm::Offset offset{};  ///< From the parent.

  io::Vector3 from_foot() const {
    return stepped(vector_of(offset), parent->distance, parent->normal);
  }
  auto order() const { return std::tuple(length_of(from_foot()), parent->cell, offset); }

  /// Feet lie about a cell apart, so only a longer way along the surface leads round an edge.
  double distance() const {
    const double up = inner(from_foot(), parent->normal);
    const double aside = length_of(stepped(from_foot(), -up, parent->normal));
    return std::hypot(up, std::max(aside - 0.8, 0.0));
  }
};

/// Grown from the cut cells a step at a time, so that it passes through no wall.
std::vector<LayerCell> grow_layer(const Problem& problem, const NearbyWalls& nearby) {
  std::vector<LayerCell> layer;
  std::unordered_map<std::int64_t, std::size_t> places;
  for (const NearbyWalls::CutCell& wall : nearby.cells()) {
    if (!wall.is_modelled) continue;
    places[key_of(problem, wall.cell)] = layer.size();
    layer.push_back({wall.cell, &wall});
  }
  for (std::size_t sweep = 0, first = 0; sweep <= Constants::layer; ++sweep) {
    const std::size_t end = layer.size();
    for (; first < end; ++first) {
      for (int side = 0; side < 2 * problem.physics.dimensions; ++side) {
        LayerCell next = layer[first];
        next.offset[side / 2] += comm::step_towards(side)[side / 2];
        if (next.distance() >= Constants::layer) continue;
        const auto cell = nearby.neighbour(next.cell, comm::step_towards(side));
        if (!cell) continue;
        next.cell = *cell;
        const auto [place, is_new] = places.try_emplace(key_of(problem, *cell), layer.size());
        if (is_new) layer.push_back(next);
        if (place->second >= end && next.order() < layer[place->second].order())
          layer[place->second] = next;
      }
    }
  }
  return layer;
}

void add_samples(const Problem& problem, const Walls& walls, const NearbyWalls& nearby,
                 WishList& wishes, WallModelPlan& plan) {
  const int dimensions = problem.physics.dimensions;
  std::vector<WallSample> samples(walls.modelled.size());
  parallel_for(std::ssize(samples), [&](std::int64_t i) {
    const WallFoot& foot = walls.modelled[i];
    samples[i] = sample_above(nearby, dimensions, walls.block.cell_at(foot.cell), foot);
  });
  for (const WallSample& sample : samples) plan.heights.push_back(sample.height);
  for (int corner = 0; corner < 1 << dimensions; ++corner) {
    for (const WallSample& sample : samples) {
      plan.taps.push_back(wishes.add(sample.cells[corner]));
      plan.tap_weights.push_back(sample.weights[corner]);
    }
  }
}

void add_mates_and_layer(const Problem& problem, const Walls& walls, const NearbyWalls& nearby,
                         WishList& wishes, WallModelPlan& plan) {
  for (const WallFoot& foot : walls.modelled) wishes.add(walls.block.cell_at(foot.cell));
  for (int side = 0; side < 2 * problem.physics.dimensions; ++side) {
    for (const WallFoot& foot : walls.modelled) {
      const comm::Index3 cell = walls.block.cell_at(foot.cell);
      const auto next = nearby.neighbour(cell, comm::step_towards(side));
      const NearbyWalls::CutCell* mate = next ? nearby.find(*next) : nullptr;
      plan.mates.push_back(wishes.add(mate != nullptr && mate->is_modelled ? mate->cell : cell));
    }
  }
  std::vector<LayerCell> layer = grow_layer(problem, nearby);
  std::erase_if(layer, [&](const LayerCell& near) { return !walls.block.contains(near.cell); });
  std::ranges::sort(layer, {},
                    [&](const LayerCell& near) { return walls.block.index_of(near.cell); });
  for (const LayerCell& near : layer) {
    plan.layer.push_back(near.cell);
    plan.parents.push_back(wishes.add(near.parent->cell));
    plan.shares.push_back(std::min((Constants::layer - near.distance()) / Constants::fade, 1.0));
  }
}

}  // namespace

WallModelPlan plan_wall_model(const Problem& problem, const Walls& walls,
                              const comm::World& world) {
  WallModelPlan plan;
  if (!problem.physics.has_wall_model()) return plan;
  const NearbyWalls nearby(problem, walls, model_reach, world);
  WishList sampled(problem);
  WishList remembered(problem);
  world.together([&] {
    add_samples(problem, walls, nearby, sampled, plan);
    add_mates_and_layer(problem, walls, nearby, remembered, plan);
  });
  plan.samples = sampled.relay(world);
  plan.memories = remembered.relay(world);
  find_slots(plan.samples, plan.taps);
  find_slots(plan.memories, plan.mates);
  find_slots(plan.memories, plan.parents);
  return plan;
}

}  // namespace lbm::solver
