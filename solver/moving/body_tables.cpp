#include "solver/moving/body_tables.hpp"

namespace lbm::solver {
namespace {

/// From the body's centre.
io::Cuboid turning_bounds(const MovingShape& shape, const io::Motion& motion) {
  io::Cuboid box{stepped(shape.bounds.min, -1, shape.centre),
                 stepped(shape.bounds.max, -1, shape.centre)};
  if (!motion.is_free() && !motion.turning) return box;
  box = {{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}};
  for (const io::Vector3& arm : shape.skin) {
    // The surface lies within this of the skin's points.
    constexpr double gap = 1.75;
    const double along = motion.is_free() ? 0 : inner(arm, motion.axis);
    const double radius = length_of(stepped(arm, -along, motion.axis));
    for (int i = 0; i < 3; ++i) {
      const double tilt = motion.is_free() ? 0 : motion.axis[i];
      const double bulge = radius * std::sqrt(std::max(1 - tilt * tilt, 0.0)) + gap;
      box.min[i] = std::min(box.min[i], along * tilt - bulge);
      box.max[i] = std::max(box.max[i], along * tilt + bulge);
    }
  }
  return box;
}

}  // namespace

BodyTables::BodyTables(Block& block, const Problem& problem, const std::vector<MovingShape>& shapes)
    : block_(block), problem_(problem), shapes_(shapes) {
  if (shapes.empty()) return;
  codegen::Table bodies = block.program.table("MovingBody");
  codegen::Table poses = block.program.table("Pose");
  std::vector<std::int32_t> directory;
  std::vector<std::int16_t> distances;
  std::int32_t bricks = 0;
  for (const MovingShape& shape : shapes) {
    const Reach& reach = reaches_.emplace_back(reach_of(shape));
    const bool is_free = problem.setup.moving_bodies[shape.body].motion->is_free();
    bodies.add({{"size", reach.size},
                {"searched", reach.searched},
                {"bricks", shape.bricks},
                {"first_brick", directory.size()},
                {"lightness", is_free ? 1 / contact_mass(problem, shape) : 0}});
    const std::int32_t first = bricks;
    for (const std::int32_t number : shape.directory) {
      directory.push_back(number < 0 ? number : first + number);
      bricks += number < 0 ? 0 : 1;
    }
    std::ranges::copy(shape.distances, std::back_inserter(distances));
    add_pose(reaches_.size() - 1, {}, poses);
  }
  block.moving = {
      .bodies = block.context.upload(bodies.bytes()),
      .poses = block.context.allocate(codegen::KernelSpec::timed_steps * std::ssize(poses.bytes())),
      .directory = block.context.upload(directory),
      .distances = block.context.upload(distances),
      .count = std::ssize(shapes)};
  const io::Domain& grid = problem.setup.domain;
  for (int axis = 0; axis < 3; ++axis)
    block.moving.wraps[axis] = grid.periodic[axis] ? grid.cells[axis] : 0;
}

BodyTables::Reach BodyTables::reach_of(const MovingShape& shape) const {
  const io::Domain& grid = problem_.setup.domain;
  const io::Cuboid bounds =
      turning_bounds(shape, problem_.setup.moving_bodies[shape.body].motion.value());
  Reach reach;
  for (int axis = 0; axis < 3; ++axis) {
    std::int64_t size = grid.cells[axis];
    if (!shape.endless[axis]) {
      size =
          std::llround(bounds.max[axis] - bounds.min[axis] + 2 * codegen::DistanceFormat::reach) +
          1;
      if (grid.periodic[axis]) size = std::min(size, grid.cells[axis]);
    }
    reach.low[axis] = (bounds.min[axis] + bounds.max[axis] - static_cast<double>(size)) / 2;
    reach.size[axis] = size;
    reach.searched[axis] = std::min(size, block_.box.extent()[axis]);
  }
  return reach;
}

std::vector<std::int64_t> BodyTables::search_starts() const {
  std::vector<std::int64_t> starts{0};
  for (const Reach& reach : reaches_)
    starts.push_back(starts.back() + comm::product(reach.searched));
  return starts;
}

void BodyTables::add_pose(std::size_t body, const BodyState& state, codegen::Table& table) const {
  const io::Domain& grid = problem_.setup.domain;
  const MovingShape& shape = shapes_[body];
  const Reach& reach = reaches_[body];
  comm::Index3 low{};
  comm::Index3 first = block_.box.low;
  io::Vector3 centre{};
  std::array<std::array<double, 4>, 3> to_nodes{};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    const double position = std::clamp(state.position[axis], -0x1p29, 0x1p30);
    if (!shape.endless[axis]) low[axis] = std::llround(position + reach.low[axis]);
    centre[axis] = position - 0.5 - static_cast<double>(low[axis]);
    if (shape.endless[axis]) continue;
    if (!grid.periodic[axis]) {
      first[axis] =
          std::clamp(low[axis], block_.box.low[axis], block_.box.high[axis] - reach.searched[axis]);
    } else {
      low[axis] = comm::wrapped(low, grid.cells)[axis];
      if (reach.searched[axis] < block_.box.extent()[axis]) first[axis] = low[axis];
    }
    io::Vector3 along{};
    along[axis] = codegen::DistanceFormat::nodes_per_cell;
    const auto [x, y, z] = state.orientation.of(along);
    to_nodes[axis] = {x, y, z, along[axis] * (shape.centre[axis] - shape.first_node[axis])};
  }
  table.add({{"low", low},
             {"first_searched", first},
             {"centre", centre},
             {"node_x", to_nodes[0]},
             {"node_y", to_nodes[1]},
             {"node_z", to_nodes[2]},
             {"velocity", state.velocity},
             {"spin", state.spin},
             {"acceleration", state.acceleration},
             {"spin_rate", state.spin_rate}});
}

void BodyTables::write_poses(const std::vector<BodyState>& states) const {
  codegen::Table table = block_.program.table("Pose");
  for (std::size_t i = 0; i < states.size(); ++i) add_pose(i % shapes_.size(), states[i], table);
  block_.context.write(block_.moving.poses, table.bytes());
}

}  // namespace lbm::solver
