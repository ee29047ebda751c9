#include "solver/moving/distance_patch.hpp"

#include "codegen/moving_wall.hpp"
#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

using codegen::DistanceFormat;

constexpr double node_spacing = 1.0 / DistanceFormat::nodes_per_cell;

/// In nodes: how far from a thin part's middle it is deepened.
constexpr int deepened_nodes = 3;

comm::Box grown_within(comm::Box box, const std::array<bool, 3>& endless, int layers) {
  for (int axis = 0; axis < 3; ++axis) {
    box.low[axis] -= endless[axis] ? 0 : layers;
    box.high[axis] += endless[axis] ? 0 : layers;
  }
  return box;
}

comm::Index3 node_below(const io::Vector3& place) {
  return {std::llround(std::floor(place[0])), std::llround(std::floor(place[1])),
          std::llround(std::floor(place[2]))};
}

}  // namespace

DistancePatch::DistancePatch(const SampledShape& shape, const comm::Box& nodes, double sealed)
    : dimensions_(shape.node_grid.dimensions),
      box_(grown_within(nodes, shape.endless, deepened_nodes + 2)) {
  measure(shape);
  deepened_ = exact_;
  comm::for_each_cell(grown_within(box_, shape.endless, -1), [&](const comm::Index3& node) {
    for (int axis = 0; axis < 3; ++axis) {
      if (!shape.endless[axis]) find_spine(node, axis, sealed, nodes.contains(node));
    }
  });
}

void DistancePatch::measure(const SampledShape& shape) {
  const int reach_nodes = static_cast<int>(DistanceFormat::reach / node_spacing) + 2;
  Imprint imprint(grown_within(box_, shape.endless, reach_nodes), {});
  shape.on_nodes.press(imprint, {});
  const auto is_inside = [&](const comm::Index3& node) {
    return imprint.inside[imprint.region.index_of(node)] != 0;
  };
  std::vector<io::Vector3> points;
  comm::for_each_cell(box_, [&](const comm::Index3& node) {
    points.push_back(in_cells(shape.node_grid.centre_of(node), shape.wide_grid));
    exact_.push_back(is_inside(node) ? -DistanceFormat::reach : DistanceFormat::reach);
  });
  outward_.resize(points.size());

  // Where parts overlap or abut, some of their faces lie within the body.
  const auto is_exposed = [&](std::size_t index, const io::Vector3& way) {
    const comm::Index3 corner = node_below(stepped(
        vector_of(box_.cell_at(static_cast<std::int64_t>(index))), 1.01 / node_spacing, way));
    bool is_open = false;
    comm::for_each_cell(
        comm::intersection({corner, comm::moved(corner, {2, 2, 2})}, imprint.region),
        [&](const comm::Index3& node) { is_open = is_open || !is_inside(node); });
    return is_open;
  };
  shape.on_wide_cells.find_feet(points, [&](std::size_t index, const io::Vector3& foot,
                                            const io::Vector3&) {
    const io::Vector3 way = stepped({}, DistanceFormat::reach, stepped(foot, -1, points[index]));
    const double distance = length_of(way);
    const bool is_on_surface = distance < 1e-6;
    double& nearest = exact_[index];
    if (distance >= std::abs(nearest) || (nearest < 0 && !is_on_surface && !is_exposed(index, way)))
      return;
    nearest = std::copysign(distance, nearest);
    outward_[index] = is_on_surface ? io::Vector3{} : stepped({}, -1 / nearest, way);
  });
}

// A thin part's middle lies between two nodes whose nearest faces look away from each other.
void DistancePatch::find_spine(const comm::Index3& node, int axis, double sealed, bool is_own) {
  const std::int64_t low = box_.index_of(comm::moved(node, comm::step_towards(2 * axis)));
  const std::int64_t high = box_.index_of(comm::moved(node, comm::step_towards(2 * axis + 1)));
  const double falling = outward_[low][axis] * node_spacing;
  const double rising = outward_[high][axis] * node_spacing;
  if (inner(outward_[low], outward_[high]) > -0.5 || rising - falling < node_spacing) return;
  const double along = (exact_[low] - exact_[high] + falling + rising) / (rising - falling);
  const double distance = exact_[low] + (1 + along) * falling;
  if (std::abs(along) > 1 || distance > 0.15 || distance < sealed - 0.6) return;
  const io::Vector3 normal = unit_vector(stepped(outward_[high], -1, outward_[low]));
  io::Vector3 spine = vector_of(node);
  spine[axis] += along;
  deepen_around(spine, normal, sealed);
  if (is_own && distance > -0.49)
    thin_area_ += std::abs(normal[axis]) * std::pow(node_spacing, dimensions_ - 1) / 2;
}

// Every row of cells that crosses the part then has one in the ramp's core.
void DistancePatch::deepen_around(const io::Vector3& spine, const io::Vector3& normal,
                                  double sealed) {
  constexpr double steepness = 4;
  constexpr double core = least_thickness / 2 - codegen::WallRamp::half_width / steepness;
  const comm::Box near =
      comm::box_at(node_below(stepped(spine, 0.5, {1, 1, 1}))).grown(3, deepened_nodes);
  comm::for_each_cell(comm::intersection(near, box_), [&](const comm::Index3& node) {
    const io::Vector3 offset = stepped({}, node_spacing, stepped(vector_of(node), -1, spine));
    const double height = inner(offset, normal);
    if (length_of(stepped(offset, -height, normal)) > 0.75) return;
    // It must not grow at its rim, where the way to the surface leans from the normal.
    const std::int64_t index = box_.index_of(node);
    const double beyond_rim = std::max(exact_[index], 0.0) *
                              std::max(length_of(cross(outward_[index], normal)) - 0.25, 0.0);
    deepened_[index] =
        std::min(deepened_[index], sealed + steepness * (std::abs(height) - core + 4 * beyond_rim));
  });
}

}  // namespace lbm::solver
