#include "solver/boundary/conductors.hpp"

#include <fmt/format.h>

#include "solver/boundary/scalar_rules.hpp"
#include "solver/geometry/shape.hpp"

namespace lbm::solver {
namespace {

/// Finds what the links from a conductor's cells meet.
class InnerLinker {
 public:
  InnerLinker(const Problem& problem, const comm::Box& piece, const BlockBodies& bodies,
              const CrossingFinder& finder, const Walls& walls)
      : problem_(problem),
        piece_(piece),
        grown_(piece.grown(problem.physics.dimensions)),
        bodies_(bodies),
        finder_(finder),
        walls_(walls) {}

  int medium_at(const comm::Index3& cell) const { return bodies_.media[grown_.index_of(cell)]; }

  void add_cell(const comm::Index3& cell, ConductorsOfPiece& part) const {
    const codegen::Lattice& axes = codegen::scalar_lattice(problem_.physics.dimensions);
    std::array<std::optional<Crossing>, 7> crossings;
    std::uint32_t cut = 0;
    for (int direction = 1; direction < axes.size(); ++direction) {
      crossings[direction] =
          crossing_of(cell, problem_.link_lattice().index_of(axes.velocities[direction]));
      if (crossings[direction]) cut |= 1U << crossings[direction]->direction;
    }
    if (cut == 0) return;
    part.cells.push_back(
        {.cell = walls_.block.index_of(cell), .cut = cut, .is_owned = problem_.owns(cell)});
    for (int direction = 1; direction < axes.size(); ++direction) {
      if (!crossings[direction]) continue;
      if (const auto& behind = crossings[codegen::opposite(direction)])
        crossings[direction]->behind = &*behind;
      add_links(cell, direction, *crossings[direction], part);
    }
  }

 private:
  bool leaves_domain(const comm::Index3& next) const {
    const io::Domain& domain = problem_.setup.domain;
    for (int axis = 0; axis < 3; ++axis) {
      if (!domain.periodic[axis] && (next[axis] < 0 || next[axis] >= domain.cells[axis]))
        return true;
    }
    return false;
  }

  std::optional<Crossing> crossing_of(const comm::Index3& cell, int direction) const {
    const codegen::Velocity& c = problem_.link_lattice().velocities[direction];
    const comm::Index3 next = comm::moved(cell, c);
    if (leaves_domain(next)) return finder_.on_patch(cell, direction);
    const int own = medium_at(cell);
    const int other = medium_at(next);
    if (other == own) return std::nullopt;
    // Between two bodies lies the surface of the first.
    const int shaping = (other == 0 ? own : std::min(own, other)) - 1;
    const auto key_of = [](const BodyLink& link) {
      return std::tuple<std::int64_t, int, int>(link.cell, link.direction, link.body);
    };
    const std::tuple<std::int64_t, int, int> key(piece_.index_of(cell), direction, shaping);
    const auto found = std::ranges::lower_bound(bodies_.inner_links, key, {}, key_of);
    BodyLink link = found != bodies_.inner_links.end() && key_of(*found) == key
                        ? *found
                        : BodyLink{.normal = unit_normal(vector_of(c))};
    link.body = static_cast<std::uint16_t>((other == 0 ? own : other) - 1);
    return finder_.on_body(cell, direction, link);
  }

  void add_links(const comm::Index3& cell, int direction, const Crossing& crossing,
                 ConductorsOfPiece& part) const {
    const Surface& surface = walls_.surfaces[crossing.surface];
    // A solid's end beside an inlet is insulated.
    if (surface.boundary.is_open()) return;
    const int medium = medium_at(cell);
    for (const auto& [scalar, solid] : problem_.setup.bodies[medium - 1].scalars) {
      Link link{.cell = walls_.block.index_of(cell),
                .surface = static_cast<std::uint16_t>(crossing.surface),
                .lattice = static_cast<std::uint8_t>(scalar + (problem_.physics.flow ? 1 : 0)),
                .direction = static_cast<std::uint8_t>(direction),
                .medium = static_cast<std::uint16_t>(medium)};
      link.is_contact =
          surface.body && problem_.setup.bodies[*surface.body].scalars.contains(scalar);
      // The fluid's end of a contact counts its flux.
      link.is_owned = problem_.owns(cell) && !link.is_contact;
      if (link.is_contact) {
        part.contacts.push_back(contact_end(link, problem_, crossing, scalar));
      } else {
        link = scalar_rule(link, problem_, surface, crossing, scalar);
      }
      if (!link.only_bounces()) part.links.push_back(link);
    }
  }

  const Problem& problem_;
  comm::Box piece_;
  comm::Box grown_;
  const BlockBodies& bodies_;
  const CrossingFinder& finder_;
  const Walls& walls_;
};

/// For each body: its cells, its links from the fluid, and those that find no cell of a solid.
std::vector<comm::ExactSum> count_conductors(const Problem& problem, const Walls& walls) {
  const codegen::Lattice& axes = codegen::scalar_lattice(problem.physics.dimensions);
  std::vector<comm::ExactSum> sums(3 * problem.setup.bodies.size());
  for (int level = 0; level < problem.levels(); ++level) {
    const Problem& own = problem.at_level(level);
    const Walls& of_level = walls.at_level(level);
    comm::for_each_cell(of_level.block, [&](const comm::Index3& cell) {
      const std::size_t medium = of_level.medium_at(cell);
      if (medium != 0 && own.owns(cell)) sums[3 * (medium - 1)].add(own.cell_volume());
    });
    for (const Link& link : of_level.links) {
      if (!link.is_contact || !link.is_owned) continue;
      const std::size_t body = of_level.surfaces[link.surface].body.value();
      sums[3 * body + 1].add(1);
      if (!of_level.is_solid(
              comm::moved(of_level.block.cell_at(link.cell), axes.velocities[link.direction])))
        sums[3 * body + 2].add(1);
    }
  }
  return sums;
}

}  // namespace

ConductorsOfPiece conductors_of_piece(const Problem& problem, const comm::Box& piece,
                                      const BlockBodies& bodies, const CrossingFinder& finder,
                                      Walls& walls) {
  Conductors& conductors = walls.conductors.value();
  conductors.idle.add(piece.grown(problem.physics.dimensions), bodies.idle_cells(problem.setup));
  const InnerLinker linker(problem, piece, bodies, finder, walls);
  ConductorsOfPiece part;
  comm::for_each_cell(piece, [&](const comm::Index3& cell) {
    const int medium = linker.medium_at(cell);
    if (medium == 0 || !problem.setup.bodies[medium - 1].conducts() || !problem.holds(cell)) return;
    conductors.media[walls.block.index_of(cell)] = static_cast<std::uint16_t>(medium);
    linker.add_cell(cell, part);
  });
  return part;
}

void survey_conductors(const Problem& problem, const comm::World& world, Walls& walls) {
  const io::Case& setup = problem.setup;
  std::vector<comm::ExactSum> sums = count_conductors(problem, walls);
  world.sum(sums);
  std::vector<double>& volumes = walls.conductors.value().volumes;
  volumes.resize(setup.scalars.size());
  int warnings = 0;
  for (std::size_t index = 0; index < setup.bodies.size(); ++index) {
    const io::Body& body = setup.bodies[index];
    const double volume = sums[3 * index].value();
    for (const auto& [scalar, solid] : body.scalars) volumes[scalar] += volume;
    const double thin = sums[3 * index + 2].value() / std::max(sums[3 * index + 1].value(), 1.0);
    if (!body.conducts() || (volume > 0 && thin < 0.05) || ++warnings > 3) continue;
    walls.warnings.push_back(
        setup.place_of("bodies." + body.name + ".scalars") +
        (volume == 0
             ? ": the body has no cell of its own, so it conducts nothing. List it before the "
               "bodies that hold it, or use smaller cells."
             : fmt::format(": {:.0f}% of the body's surface is on parts thinner than a cell, which "
                           "act as insulators. Use cells of half its thinnest part at most.",
                           100 * thin)));
  }
}

}  // namespace lbm::solver
