#include "solver/setup/flow_rates.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "comm/failure.hpp"
#include "io/case/reader/read_case.hpp"
#include "io/files/text.hpp"
#include "solver/geometry/placed_body.hpp"
#include "solver/setup/cross_section.hpp"
#include "solver/setup/end_profile.hpp"

namespace lbm::solver {
namespace {

/// A layer of cells, and the side on which an inlet meets them, numbered like the domain's faces.
struct InletPlane {
  int side = 0;
  std::int64_t layer = 0;

  int axis() const { return side / 2; }
  friend bool operator<(const InletPlane& a, const InletPlane& b) {
    return std::pair(a.side, a.layer) < std::pair(b.side, b.layer);
  }
};

/// The bodies in one layer of cells, and the inlet that each of its cells belongs to.
struct InletLayer {
  InletPlane plane;
  comm::Box box;
  BlockBodies bodies;
  std::vector<int> owners;  ///< A patch of the face, or a body; -1 for none.
};

class InletMeter {
 public:
  explicit InletMeter(const io::Case& setup)
      : setup_(setup),
        domain_(setup.domain),
        lattice_(codegen::lattice_named(setup.method.lattice)),
        placed_(place_bodies(setup, setup.domain)) {}

  InletLayer layer_of_face(int face) const {
    const int axis = face / 2;
    InletLayer layer = layer_at({face, face % 2 * (domain_.cells[axis] - 1)});
    const comm::Box grown = layer.box.grown(domain_.dimensions);
    const io::Face& patches = setup_.faces[face];
    comm::for_each_cell(layer.box, [&](const comm::Index3& cell) {
      const bool is_solid = !placed_.empty() && layer.bodies.solid[grown.index_of(cell)] != 0;
      io::Vector3 point = domain_.centre_of(cell);
      point[axis] = domain_.origin[axis] + face % 2 * domain_.size[axis];
      int patch = 0;
      while (patch + 1 < std::ssize(patches) && patches[patch].where(point) == 0) ++patch;
      layer.owners.push_back(is_solid || link_of(layer, cell, face) != nullptr ? -1 : patch);
    });
    return layer;
  }

  InletLayer layer_of_body(const InletPlane& plane) const {
    InletLayer layer = layer_at(plane);
    comm::for_each_cell(layer.box, [&](const comm::Index3& cell) {
      const BodyLink* link = link_of(layer, cell, plane.side);
      layer.owners.push_back(link != nullptr ? link->body : -1);
    });
    return layer;
  }

  /// A body's wetted area in cells, and the planes of the grid that it has a part in.
  std::pair<double, std::set<InletPlane>> surface_of(int body) const {
    const comm::Box all{{}, domain_.cells};
    const bool may_wrap = placed_[body].images.volume() > 1 || placed_[body].invert;
    double area = 0;
    std::set<InletPlane> planes;
    comm::for_each_piece(may_wrap ? all : comm::intersection(all, placed_[body].reach), 1 << 24,
                         [&](const comm::Box& piece) {
                           for (const BodyLink& link : traced(piece).links) {
                             for (int side = 0; link.body == body && side < 2 * domain_.dimensions;
                                  ++side) {
                               if (lattice_.velocities[link.direction] != comm::step_towards(side))
                                 continue;
                               area += std::abs(link.normal[side / 2]);
                               planes.insert({side, piece.cell_at(link.cell)[side / 2]});
                             }
                           }
                         });
    return {area, planes};
  }

  /// The developed speeds of one owner's cells by their index in the layer, with a mean of 1.
  std::map<std::int64_t, double> profile_of(const InletLayer& layer, int owner) const {
    std::vector<std::int64_t> own;
    for (std::int64_t index = 0; index < std::ssize(layer.owners); ++index) {
      if (layer.owners[index] == owner) own.push_back(index);
    }
    std::vector<SectionCell> section;
    section.reserve(own.size());
    for (const std::int64_t index : own) section.push_back(section_cell(layer, own, index));
    const std::vector<double> speeds = developed_profile(section);
    std::map<std::int64_t, double> profile;
    for (std::size_t i = 0; i < own.size(); ++i)
      profile.emplace_hint(profile.end(), own[i], speeds[i]);
    return profile;
  }

 private:
  BlockBodies traced(const comm::Box& box) const {
    if (placed_.empty()) return {};
    std::vector<std::int64_t> link_counts;
    return trace_bodies(placed_, domain_, lattice_, box, link_counts);
  }

  InletLayer layer_at(const InletPlane& plane) const {
    comm::Box box{{}, domain_.cells};
    box.low[plane.axis()] = plane.layer;
    box.high[plane.axis()] = plane.layer + 1;
    return {plane, box, traced(box)};
  }

  const BodyLink* link_of(const InletLayer& layer, const comm::Index3& cell, int side) const {
    const std::vector<BodyLink>& links = layer.bodies.links;
    const std::int64_t index = layer.box.index_of(cell);
    const auto first = std::ranges::lower_bound(links, index, {}, &BodyLink::cell);
    const auto end = std::ranges::upper_bound(links, index, {}, &BodyLink::cell);
    const auto found = std::ranges::find(first, end, lattice_.index_of(comm::step_towards(side)),
                                         &BodyLink::direction);
    return found == end ? nullptr : &*found;
  }

  bool has_friction(int face, const comm::Index3& cell) const {
    io::Vector3 point = domain_.centre_of(cell);
    point[face / 2] = domain_.origin[face / 2] + face % 2 * domain_.size[face / 2];
    const io::Face& patches = setup_.faces[face];
    const io::Boundary::Type type =
        std::find_if(patches.begin(), patches.end() - 1, [&](const io::Patch& patch) {
          return patch.where(point) != 0;
        })->boundary.type;
    return type == io::Boundary::Type::wall || type == io::Boundary::Type::velocity;
  }

  SectionCell section_cell(const InletLayer& layer, const std::vector<std::int64_t>& own,
                           std::int64_t index) const {
    const comm::Index3 cell = layer.box.cell_at(index);
    SectionCell result;
    int slot = -1;
    for (int side = 0; side < 2 * domain_.dimensions; ++side) {
      const int axis = side / 2;
      if (axis == layer.plane.axis()) continue;
      ++slot;
      comm::Index3 next = comm::moved(cell, comm::step_towards(side));
      if (domain_.periodic[axis])
        next[axis] = (next[axis] + domain_.cells[axis]) % domain_.cells[axis];
      if (const BodyLink* link = link_of(layer, cell, side)) {
        result.wall_distances[slot] = std::max(link->fraction, 1e-3);
      } else if (!layer.box.contains(next)) {
        result.wall_distances[slot] = has_friction(side, cell) ? 0.5 : 0;
      } else if (layer.owners[layer.box.index_of(next)] != layer.owners[index]) {
        result.wall_distances[slot] = 0.5;
      } else {
        result.neighbours[slot] =
            std::ranges::lower_bound(own, layer.box.index_of(next)) - own.begin();
      }
    }
    return result;
  }

  const io::Case& setup_;
  const io::Domain& domain_;
  const codegen::Lattice& lattice_;
  std::vector<PlacedBody> placed_;
};

/// Linear between the cells' centres, and 0 in cells that the profile lacks.
io::Formula interpolated(const io::Domain& domain, const comm::Box& layer,
                         std::map<std::int64_t, double> profile, double scale) {
  return io::Formula::computed([=, profile = std::move(profile)](const io::Vector3& point) {
    double sum = 0;
    comm::for_each_cell({{}, {2, 2, 2}}, [&](const comm::Index3& corner) {
      comm::Index3 cell{};
      double weight = 1;
      for (int axis = 0; axis < 3; ++axis) {
        const double place = (point[axis] - domain.origin[axis]) / domain.spacing - 0.5;
        const double beyond = place - std::floor(place);
        weight *= corner[axis] == 1 ? beyond : 1 - beyond;
        const std::int64_t cells = domain.cells[axis];
        const std::int64_t index = static_cast<std::int64_t>(std::floor(place)) + corner[axis];
        cell[axis] = std::clamp(domain.periodic[axis] ? (index % cells + cells) % cells : index,
                                layer.low[axis], layer.high[axis] - 1);
      }
      const auto found = profile.find(layer.index_of(cell));
      if (found != profile.end()) sum += weight * found->second;
    });
    return scale * sum;
  });
}

double mean_speed(const io::Case& setup, const io::Boundary& boundary, const std::string& key,
                  double cells) {
  if (cells > 0) {
    return boundary.flow_rate->rate /
           (cells * std::pow(setup.domain.spacing, setup.domain.dimensions - 1));
  }
  throw InputError(setup.place_of(key + ".flow_rate") +
                   ": no fluid touches this inlet, since bodies cover it; check their positions");
}

void shape_in_plane(const io::Case& setup, const InletMeter& meter, const InletLayer& layer,
                    int owner, io::Boundary& boundary, const std::string& key) {
  const auto cells = static_cast<double>(std::ranges::count(layer.owners, owner));
  const double speed = mean_speed(setup, boundary, key, cells);
  const double velocity = layer.plane.side % 2 == 0 ? speed : -speed;
  boundary.fastest = std::abs(speed);
  boundary.velocity[layer.plane.axis()] = velocity;
  if (boundary.flow_rate->profile == io::FlowRate::Profile::uniform) return;
  std::map<std::int64_t, double> profile = meter.profile_of(layer, owner);
  double peak = 0;
  for (const auto& [cell, share] : profile) peak = std::max(peak, share);
  boundary.fastest *= peak;
  boundary.velocity[layer.plane.axis()] =
      interpolated(setup.domain, layer.box, std::move(profile), velocity);
}

void shape_on_body(const io::Case& setup, const InletMeter& meter, int body, io::Boundary& boundary,
                   const std::string& key) {
  const auto [area, planes] = meter.surface_of(body);
  boundary.fastest = std::abs(mean_speed(setup, boundary, key, area));
  if (boundary.flow_rate->profile == io::FlowRate::Profile::uniform) return;
  if (planes.size() > 1) {
    throw InputError(
        setup.place_of(key + ".profile") +
        ": a developed profile needs an inlet that is one plane of the grid, and the "
        "fluid meets more of this body; use uniform, or end the duct on one side of a box");
  }
  shape_in_plane(setup, meter, meter.layer_of_body(*planes.begin()), body, boundary, key);
}

void shape_on_end(const io::Case& setup, io::Opening& opening) {
  const io::DuctEnd& end = *opening.end;
  io::Boundary& boundary = opening.boundary;
  if (end.warp >= 0.25) {
    throw InputError(setup.place_of("openings." + opening.name + ".flow_rate") +
                     ": the part is far from flat, so the flow has no one direction. Give each end "
                     "a part of its own, or use velocity");
  }
  const EndProfile profile = boundary.flow_rate->profile == io::FlowRate::Profile::uniform
                                 ? EndProfile{1, 1}
                                 : developed_profile_of(end, setup.domain.dimensions);
  const double mean = boundary.flow_rate->rate / end.area;
  boundary.fastest = std::abs(mean) * profile.peak;
  for (int axis = 0; axis < setup.domain.dimensions; ++axis) {
    boundary.velocity[axis] =
        io::Formula::computed([speed = profile.speed, scale = mean * end.normal[axis]](
                                  const io::Vector3& point) { return scale * speed(point); });
  }
}

void shape_on_grid(io::Case& setup) {
  const std::vector<std::string> keys = io::boundary_paths(setup);
  std::optional<InletMeter> made;
  const auto meter = [&]() -> const InletMeter& { return made ? *made : made.emplace(setup); };
  auto key = keys.begin();
  for (int face = 0; face < 6; ++face) {
    std::optional<InletLayer> layer;
    for (int patch = 0; patch < std::ssize(setup.faces[face]); ++patch, ++key) {
      io::Boundary& boundary = setup.faces[face][patch].boundary;
      if (!boundary.flow_rate) continue;
      if (!layer) layer = meter().layer_of_face(face);
      shape_in_plane(setup, meter(), *layer, patch, boundary, *key);
    }
  }
  key += std::ssize(setup.openings);
  for (int body = 0; body < std::ssize(setup.bodies); ++body, ++key) {
    io::Boundary& boundary = setup.bodies[body].boundary;
    if (boundary.flow_rate) shape_on_body(setup, meter(), body, boundary, *key);
  }
}

}  // namespace

void shape_flow_rates(io::Case& setup) {
  const auto has_flow_rate = [](const io::Boundary* boundary) {
    return boundary->flow_rate.has_value();
  };
  if (setup.openings.empty() && std::ranges::none_of(io::boundaries_of(setup), has_flow_rate))
    return;
  shape_on_grid(setup);
  for (io::Opening& opening : setup.openings) {
    if (opening.boundary.flow_rate) shape_on_end(setup, opening);
  }
  // Six digits, so that the time step does not hang on the last bits of a profile.
  const auto round = [](double& speed) { speed = io::with_digits(speed, 6); };
  for (io::Opening& opening : setup.openings) round(opening.boundary.fastest);
  double fastest = setup.method.max_velocity.value_or(0);
  for (io::Boundary* boundary : io::boundaries_of(setup)) {
    if (boundary->flow_rate) round(boundary->fastest);
    fastest = std::max(fastest, boundary->fastest);
  }
  if (setup.fluid && fastest == 0 && !setup.method.relaxation_time) {
    throw InputError(
        setup.place_of("method.max_velocity") +
        ": no opening has a speed to set the time step by. Give the largest that you expect");
  }
  if (setup.method.sets_max_velocity || fastest == 0) return;
  setup.method.max_velocity = fastest;
  io::settle_default(setup, "method", "max_velocity", fastest);
}

}  // namespace lbm::solver
