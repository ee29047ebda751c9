#include "solver/geometry/duct_ends.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "comm/failure.hpp"
#include "solver/geometry/mesh/mesh_ends.hpp"
#include "solver/geometry/mesh/mesh_feet.hpp"
#include "solver/geometry/placed_body.hpp"

namespace lbm::solver {
namespace {

io::DuctEnd flat_end(const std::vector<io::Vector3>& rim) {
  std::vector<io::DuctEnd::Facet> facets;
  std::vector<io::DuctEnd::Segment> outline;
  for (std::size_t i = 0; i < rim.size(); ++i) {
    outline.push_back({rim[i], rim[(i + 1) % rim.size()]});
    if (i >= 2) facets.push_back({rim[0], rim[i - 1], rim[i]});
  }
  return end_from(std::move(facets), std::move(outline));
}

std::vector<io::DuctEnd> ends_of_cylinder(const io::Cylinder& cylinder) {
  if (!cylinder.length) return {};
  constexpr int sides = 512;
  const auto [across, up] = tangents_of(cylinder.axis);
  std::vector<io::DuctEnd> ends;
  for (const double half : {-0.5, 0.5}) {
    const io::Vector3 centre = stepped(cylinder.center, half * *cylinder.length, cylinder.axis);
    std::vector<io::Vector3> rim;
    for (int i = 0; i < sides; ++i) {
      const double angle = 2 * std::numbers::pi * i / sides;
      rim.push_back(stepped(stepped(centre, cylinder.radius * std::cos(angle), across),
                            cylinder.radius * std::sin(angle), up));
    }
    ends.push_back(flat_end(rim));
  }
  return ends;
}

std::vector<io::DuctEnd> ends_of_box(const io::Cuboid& box, int dimensions) {
  std::vector<io::DuctEnd> ends;
  for (int face = 0; face < 2 * dimensions; ++face) {
    const int axis = face / 2;
    std::vector<io::Vector3> rim(4, box.min);
    for (io::Vector3& corner : rim) corner[axis] = (face % 2 == 0 ? box.min : box.max)[axis];
    rim[1][(axis + 1) % 3] = rim[2][(axis + 1) % 3] = box.max[(axis + 1) % 3];
    rim[2][(axis + 2) % 3] = rim[3][(axis + 2) % 3] = box.max[(axis + 2) % 3];
    ends.push_back(flat_end(rim));
  }
  return ends;
}

/// Tells on which side of an end the fluid lies, from cells finer than the run's.
class EndSurveyor {
 public:
  EndSurveyor(const io::Case& setup, const io::Body& body)
      : grid_(setup.domain.at_level(setup.finest_level() + 3)),
        shape_(place_shape(setup, body, "bodies." + body.name, grid_).shape) {}

  /// In 2D, as make_shape has it.
  std::optional<double> cut_height() const {
    if (grid_.dimensions == 3) return std::nullopt;
    return (shape_.high[2] <= 0 ? -1e-6 : 1e-6) * grid_.spacing;
  }

  /// In the case's dimensions and facing the fluid; none if that lies on both sides or on neither.
  std::optional<io::DuctEnd> facing_fluid(io::DuctEnd end) const {
    if (cut_height()) cut_to_segment(end);
    if (end.area == 0) return std::nullopt;
    const auto size_of = [](const io::DuctEnd::Facet& facet) {
      return length_of(area_vector(facet));
    };
    const io::DuctEnd::Facet largest = std::ranges::max(end.facets, {}, size_of);
    io::Vector3 across = unit_vector(area_vector(largest));
    if (inner(across, end.normal) < 0) across = stepped({}, -1, across);
    const io::Vector3 middle =
        in_cells(end.is_flat() && distance_to(end, end.centre) < grid_.spacing ? end.centre
                                                                               : middle_of(largest),
                 grid_);
    const auto cell_at = [&](double height) {
      const io::Vector3 place = stepped(middle, height, across);
      return comm::Index3{std::llround(place[0]), std::llround(place[1]),
                          cut_height() ? 0 : std::llround(place[2])};
    };
    const comm::Index3 before = cell_at(3);
    const comm::Index3 behind = cell_at(-3);
    const codegen::Lattice& lattice = codegen::scalar_lattice(grid_.dimensions);
    Imprint imprint(comm::hull_of(comm::box_at(before), comm::box_at(behind)), lattice);
    shape_.press(imprint, lattice);
    const auto is_fluid = [&](const comm::Index3& cell) {
      return imprint.inside[imprint.region.index_of(cell)] != 0;
    };
    if (is_fluid(before) == is_fluid(behind)) return std::nullopt;
    if (is_fluid(behind)) end.normal = stepped({}, -1, end.normal);
    return end;
  }

 private:
  void cut_to_segment(io::DuctEnd& end) const {
    std::vector<io::Vector3> points;
    for (io::DuctEnd::Facet facet : end.facets) {
      for (io::Vector3& corner : facet) corner[2] -= cut_height().value();
      for (const io::Vector3& point : cut_at_zero(facet)) points.push_back({point[0], point[1], 0});
    }
    end.area = 0;
    if (points.empty()) return;
    const auto place = [&](const io::Vector3& point) { return cross(point, end.normal)[2]; };
    const auto [from, to] = std::ranges::minmax(points, {}, place);
    const io::Vector3 up{0, 0, 8 * grid_.spacing};
    io::DuctEnd cut = flat_end(
        {stepped(from, -1, up), stepped(to, -1, up), stepped(to, 1, up), stepped(from, 1, up)});
    cut.area = distance_between(from, to);
    cut.centre[2] = 0;
    cut.outline = {{from, to}};
    cut.lid = std::move(end.lid);
    end = std::move(cut);
  }

  io::Domain grid_;
  Shape shape_;
};

std::vector<io::DuctEnd> possible_ends(const io::Case& setup, const io::Body& body) {
  if (const auto* cylinder = std::get_if<io::Cylinder>(&body.shape))
    return ends_of_cylinder(*cylinder);
  if (const auto* box = std::get_if<io::Cuboid>(&body.shape))
    return ends_of_box(*box, setup.domain.dimensions);
  const auto* mesh = std::get_if<io::MeshFile>(&body.shape);
  if (mesh == nullptr) return {};
  // Placing it first gives a file's faults their place in the case.
  return holes_and_caps(*mesh, EndSurveyor(setup, body).cut_height());
}

std::string short_vector(const io::Vector3& vector, double unit, int dimensions) {
  std::vector<double> rounded(dimensions);
  for (int axis = 0; axis < dimensions; ++axis)
    rounded[axis] = std::abs(vector[axis]) < 1e-5 * unit ? 0 : vector[axis];
  return fmt::format("[{:.5g}]", fmt::join(rounded, ", "));
}

}  // namespace

double distance_to(const io::DuctEnd& end, const io::Vector3& point) {
  double least = INFINITY;
  for (const io::DuctEnd::Facet& facet : end.facets)
    least = std::min(
        least, distance_between(point, nearest_on_triangle(facet, area_vector(facet), point)));
  return least;
}

io::Cuboid bounds_of(const io::DuctEnd& end) {
  io::Cuboid box{end.centre, end.centre};
  for (const io::DuctEnd::Facet& facet : end.facets) {
    for (int i = 0; i < 9; ++i) {
      box.min[i % 3] = std::min(box.min[i % 3], facet[i / 3][i % 3]);
      box.max[i % 3] = std::max(box.max[i % 3], facet[i / 3][i % 3]);
    }
  }
  return box;
}

std::vector<io::DuctEnd> find_ends(const io::Case& setup, std::size_t body) {
  const io::Domain finest = setup.domain.at_level(setup.finest_level());
  io::Body closed = setup.bodies[body];
  auto* mesh = std::get_if<io::MeshFile>(&closed.shape);
  if (mesh != nullptr) mesh->lids.clear();
  std::vector<io::DuctEnd> possible = possible_ends(setup, closed);
  std::erase_if(possible, [&](const io::DuctEnd& end) {
    return finest.dimensions == 3 && end.area < finest.spacing * finest.spacing;
  });
  if (possible.empty()) return {};
  for (const io::DuctEnd& end : possible) {
    if (mesh != nullptr) mesh->lids.insert(mesh->lids.end(), end.lid.begin(), end.lid.end());
  }
  const EndSurveyor surveyor(setup, closed);
  std::vector<io::DuctEnd> ends;
  for (io::DuctEnd& each : possible) {
    std::optional<io::DuctEnd> end = surveyor.facing_fluid(std::move(each));
    // A cap that does not share its wall's vertices is also seen as a hole in that wall.
    const auto is_same = [&](const io::DuctEnd& known) {
      return distance_between(known.centre, end->centre) < finest.spacing / 2 &&
             inner(known.normal, end->normal) > 0.9;
    };
    if (end && (finest.dimensions == 3 || end->area >= finest.spacing) &&
        std::ranges::none_of(ends, is_same))
      ends.push_back(std::move(*end));
  }
  return ends;
}

io::DuctEnd find_part(const io::Case& setup, const io::Opening& opening) {
  const io::Body& body = setup.bodies[opening.body];
  const EndSurveyor surveyor(setup, body);
  try {
    if (auto end =
            surveyor.facing_fluid(part_of_mesh(std::get<io::MeshFile>(body.shape), opening.part)))
      return *end;
    throw InputError(
        "that part does not bound the fluid, which lies on both its sides or on neither. Name a "
        "part of the duct's outer surface");
  } catch (const InputError& error) {
    throw InputError(setup.place_of("openings." + opening.name + ".part") + ": " + error.what());
  }
}

std::string end_in_words(const io::DuctEnd& end, int dimensions) {
  return fmt::format("centre {}, normal {}, {} {:.5g}",
                     short_vector(end.centre, diameter_of(end, dimensions), dimensions),
                     short_vector(end.normal, 1, dimensions), dimensions == 2 ? "width" : "area",
                     end.area);
}

}  // namespace lbm::solver
