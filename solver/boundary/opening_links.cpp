#include "solver/boundary/opening_links.hpp"

#include <fmt/format.h>

#include "comm/failure.hpp"
#include "solver/geometry/duct_ends.hpp"
#include "solver/geometry/mesh/mesh_feet.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {
namespace {

/// In cells. A cylinder's rim is a polygon, and a file's coordinates are rounded.
constexpr double rim_tolerance = 0.01;

/// `step` is the whole link, and `reach` how much of it may lie between the point and the facet.
bool meets_facet(const io::DuctEnd::Facet& facet, const io::Vector3& point, const io::Vector3& step,
                 double reach, double tolerance) {
  const io::Vector3 normal = area_vector(facet);
  const double along = inner(stepped(facet[0], -1, point), normal) / inner(step, normal);
  if (!(std::abs(along) <= reach)) return false;
  const io::Vector3 on_plane = stepped(point, along, step);
  return distance_between(on_plane, nearest_on_triangle(facet, normal, on_plane)) <= tolerance;
}

/// For each opening, the area that its links stand for, in the case's units.
std::vector<double> areas_on_grid(const Problem& problem, const comm::World& world,
                                  const Walls& walls) {
  const io::Case& setup = problem.setup;
  const codegen::Lattice& lattice = problem.link_lattice();
  const std::size_t first = walls.surfaces.size() - setup.bodies.size() - setup.openings.size();
  std::vector<comm::ExactSum> sums(setup.openings.size());
  for (int level = 0; level < problem.levels(); ++level) {
    for (const Link& link : walls.at_level(level).links) {
      const std::size_t opening = link.surface - first;
      if (opening >= sums.size() || link.lattice != 0 || !link.is_owned) continue;
      const double across =
          inner(vector_of(lattice.velocities[link.direction]), setup.openings[opening].end->normal);
      sums[opening].add(6 * lattice.weights[link.direction] * std::abs(across) *
                        problem.at_level(level).face_area());
    }
  }
  world.sum(sums);
  std::vector<double> areas;
  areas.reserve(sums.size());
  for (const comm::ExactSum& sum : sums) areas.push_back(sum.value() * problem.units.area());
  return areas;
}

/// That of the finest level which holds its centre.
double spacing_at(const Problem& problem, const io::DuctEnd& end) {
  int level = problem.levels() - 1;
  for (; level > 0; --level) {
    const io::Vector3 place = in_cells(end.centre, problem.at_level(level).setup.domain);
    if (problem.at_level(level).holds(
            {std::llround(place[0]), std::llround(place[1]), std::llround(place[2])}))
      break;
  }
  return problem.at_level(level).units.length;
}

}  // namespace

OpeningFinder::OpeningFinder(const io::Case& setup, const codegen::Lattice& lattice)
    : setup_(setup), lattice_(lattice) {
  for (const io::Opening& opening : setup.openings) bounds_.push_back(bounds_of(*opening.end));
}

std::optional<int> OpeningFinder::met_by(const Crossing& crossing,
                                         std::optional<std::size_t> body) const {
  const double spacing = setup_.domain.spacing;
  const io::Vector3 step = stepped({}, spacing, vector_of(lattice_.velocities[crossing.direction]));
  for (int index = 0; index < std::ssize(bounds_); ++index) {
    const io::Opening& opening = setup_.openings[index];
    bool is_near = body.value_or(opening.body) == opening.body;
    for (int axis = 0; axis < 3; ++axis) {
      is_near = is_near && crossing.point[axis] > bounds_[index].min[axis] - spacing &&
                crossing.point[axis] < bounds_[index].max[axis] + spacing;
    }
    if (!is_near) continue;
    // A staircase's point is the link's middle, and a cap may stand a little off its wall.
    const double reach = body ? 0.51 : 0.01;
    const auto is_met = [&](const io::DuctEnd::Facet& facet) {
      const io::Vector3 normal =
          opening.end->is_flat() ? opening.end->normal : unit_vector(area_vector(facet));
      return (!body || std::abs(inner(normal, crossing.normal)) > 0.95) &&
             meets_facet(facet, crossing.point, step, reach, rim_tolerance * spacing);
    };
    if (std::ranges::any_of(opening.end->facets, is_met)) return index;
  }
  return std::nullopt;
}

void check_openings(const Problem& problem, const comm::World& world, Walls& walls) {
  const io::Case& setup = problem.setup;
  if (setup.openings.empty() || !setup.fluid) return;
  const std::vector<double> areas = areas_on_grid(problem, world, walls);
  for (std::size_t index = 0; index < areas.size(); ++index) {
    const io::Opening& opening = setup.openings[index];
    const std::string place = setup.place_of("openings." + opening.name);
    const std::string end = end_in_words(*opening.end, setup.domain.dimensions);
    const double cells =
        diameter_of(*opening.end, setup.domain.dimensions) / spacing_at(problem, *opening.end);
    if (areas[index] == 0) {
      throw SharedFailure(
          fmt::format(
              "{}: no fluid cell meets the end with {}. It lies outside the domain or in another "
              "body, or is too small for the cells. Make the domain hold it, or use a face there",
              place, end),
          ExitStatus::bad_input);
    }
    if (cells < 5) {
      walls.warnings.push_back(
          fmt::format("{}: it is {:.1f} cells across, so its flow rate or its pressure may be off "
                      "by 10% or more. Use smaller cells there.",
                      place, cells));
    } else if (opening.end->warp < 0.25 && areas[index] < 0.8 * opening.end->area) {
      walls.warnings.push_back(fmt::format(
          "{}: fluid meets only {:.0f}% of the end with {}, since the domain's faces or other "
          "bodies cut it. A flow_rate goes through that part alone, with the whole end's profile.",
          place, 100 * areas[index] / opening.end->area, end));
    }
  }
}

}  // namespace lbm::solver
