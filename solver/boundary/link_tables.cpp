#include <algorithm>
#include <bit>
#include <numeric>
#include <string_view>
#include <unordered_map>

#include "codegen/kernel/interface.hpp"
#include "comm/failure.hpp"
#include "solver/boundary/wall_tables.hpp"

namespace lbm::solver {
namespace {

struct LinkRule {
  double own = 0;
  double other = 0;
  double back = 0;
  double density = 0;
  double value = 0;
  double weight = 0;
  std::uint16_t population = 0;
  std::uint16_t source = 0;
  std::uint16_t surface = 0;
  std::uint16_t factor = 0;
  std::int32_t inward = 0;  ///< These two are wide, so that the hash meets no padding.
  std::int32_t medium = 0;

  friend bool operator==(const LinkRule&, const LinkRule&) = default;
};

struct HashOfRule {
  std::size_t operator()(const LinkRule& rule) const {
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&rule), sizeof(rule)});
  }
};

class LinkEncoder {
 public:
  LinkEncoder(const Problem& problem, const Walls& walls, const codegen::KernelSpec& spec)
      : problem_(problem), walls_(walls), spec_(spec) {
    for (int surface = 0; surface < std::ssize(walls.surfaces); ++surface) {
      if (walls.surfaces[surface].is_timed()) tables_.timed_surfaces.push_back(surface);
    }
  }

  LinkTables encode() && {
    tables_.rules = codegen::Table(codegen::structs_of(spec_).at("Rule"));
    uncut_mirrors();
    const std::vector<Link> thin_steps = staircase_links_to_cancel();
    const std::vector<bool> is_fixed = cells_with_fixed_corrections();
    const std::vector<bool> is_fused = cells_left_to_the_wall_model();
    const auto fuses = [&](const Link& link) { return link.is_modelled && is_fused[link.cell]; };
    for (const Link& link : walls_.links) {
      if (is_flow(link) && fuses(link)) add_flow(link);
    }
    tables_.fused_links = std::ssize(tables_.rule_of_link);
    for (const Link& link : walls_.links) {
      if (is_flow(link) && is_fixed[link.cell]) add_flow(link);
    }
    tables_.fixed_links = std::ssize(tables_.rule_of_link);
    auto staircase = thin_steps.begin();
    for (const Link& link : walls_.links) {
      for (; staircase != thin_steps.end() && staircase->cell < link.cell; ++staircase)
        add_cancellation(*staircase);
      if (is_flow(link) && !is_fixed[link.cell] && !fuses(link)) add_flow(link);
    }
    for (; staircase != thin_steps.end(); ++staircase) add_cancellation(*staircase);
    tables_.flow_links = std::ssize(tables_.rule_of_link);
    std::ranges::sort(tables_.modelled, {}, &LinkTables::Numbered::link);
    for_each_link(walls_, [&](const Link& link) {
      if (!is_flow(link)) add(link);
    });
    tables_.active_links = std::ssize(tables_.rule_of_link);
    for (const Link& link : walls_.links) {
      if (is_flow(link) && !is_active(link)) add(link);
    }
    tables_.by_surface = group_by(surface_of_link_, walls_.surfaces.size());
    list_bouncing_cells();
    return std::move(tables_);
  }

 private:
  static constexpr int no_surface = -1;

  bool is_flow(const Link& link) const { return problem_.physics.flow && link.lattice == 0; }
  bool is_active(const Link& link) const {
    return !link.only_bounces() || walls_.surfaces[link.surface].leaks;
  }

  comm::Index3 end_of(const Link& link) const {
    return comm::moved(walls_.block.cell_at(link.cell),
                       spec_.format.lattices[0]->velocities[link.direction]);
  }

  // The faces that a link crosses, as bits.
  unsigned faces_crossed(const Link& link) const {
    const comm::Index3 end = end_of(link);
    const io::Domain& domain = problem_.setup.domain;
    unsigned faces = 0;
    for (int axis = 0; axis < 3; ++axis) {
      if (domain.periodic[axis]) continue;
      if (end[axis] < 0) faces |= 1U << (2 * axis);
      if (end[axis] >= domain.cells[axis]) faces |= 2U << (2 * axis);
    }
    return faces;
  }

  bool ends_in_mirror(const Link& link) const {
    const unsigned faces = faces_crossed(link);
    return std::has_single_bit(faces) && is_mirror(problem_.setup, std::countr_zero(faces));
  }

  bool is_served_by_mirror(const Link& link) const {
    const bool is_turned_back =
        link.source == link.direction && link.direction > 2 * spec_.layout.dimensions;
    return walls_.surfaces[link.surface].face && !is_turned_back && ends_in_mirror(link);
  }

  // As on the far side of a sheet thinner than a cell, or in a mirror.
  bool has_fluid_beyond(const Link& link) const {
    return faces_crossed(link) == 0 ? !walls_.is_solid(end_of(link)) : ends_in_mirror(link);
  }

  void uncut_mirrors() {
    std::vector<WallCell>& cells = tables_.mirrored_cells;
    std::size_t index = 0;
    for (const Link& link : walls_.links) {
      if (!is_flow(link) || !is_served_by_mirror(link)) continue;
      if (cells.empty()) cells = walls_.cells;
      while (cells[index].cell != link.cell) ++index;
      cells[index].cut &= ~(1U << link.direction);
    }
  }

  // Whether the link adds the same at every step, as on a steady inlet or a sliding flat wall.
  bool adds_a_constant(const Link& link) const {
    return link.own == 1 && link.other == 0 && link.back == 0 && link.density == 0 &&
           !link.is_amended() && !walls_.surfaces[link.timed_surface].is_timed() &&
           !has_fluid_beyond(link) &&
           feedback_weight(problem_, link, walls_.surfaces[link.surface]) == 0;
  }

  // Stored populations take their increments in place, and so at every step.
  std::vector<bool> cells_with_fixed_corrections() const {
    std::vector<bool> is_fixed(walls_.block.volume(), spec_.format.has_moments());
    for (const Link& link : walls_.links) {
      if (is_flow(link) && is_fixed[link.cell] && !is_served_by_mirror(link))
        is_fixed[link.cell] = adds_a_constant(link);
    }
    return is_fixed;
  }

  // With moments, the model's kernel has rebuilt such a cell already, so it does all of the cell's
  // links for far less than the kernels for any link would take.
  std::vector<bool> cells_left_to_the_wall_model() const {
    if (!problem_.physics.has_wall_model()) return {};
    std::vector<bool> is_fused(walls_.block.volume(), spec_.format.has_moments());
    const Link* before = nullptr;
    for (const Link& link : walls_.links) {
      if (!is_flow(link)) continue;
      const bool meets_two = before && before->cell == link.cell && before->surface != link.surface;
      const bool is_usual = link.density == 0 &&
                            (link.other == 0 || link.source == link.direction) &&
                            (link.value == 0 || link.timed_surface == link.surface);
      if (!link.is_modelled || meets_two || !is_usual) is_fused[link.cell] = false;
      before = &link;
    }
    return is_fused;
  }

  // Those of unlisted cells that have fluid beyond them, as where two voxels touch along an edge.
  std::vector<Link> staircase_links_to_cancel() const {
    std::vector<Link> links;
    if (!spec_.format.has_moments()) return links;
    for (const WallCell& cell : walls_.cells) {
      if (cell.staircase == WallCell::no_staircase) continue;
      for (std::uint32_t left = cell.cut; left != 0; left &= left - 1) {
        const Link link{.cell = cell.cell,
                        .direction = static_cast<std::uint8_t>(std::countr_zero(left))};
        if (has_fluid_beyond(link)) links.push_back(link);
      }
    }
    return links;
  }

  void add_flow(const Link& link) {
    if (is_served_by_mirror(link)) return;
    if (is_active(link)) add(link);
    if (!spec_.format.has_moments() || !has_fluid_beyond(link)) return;
    if (link.is_modelled) tables_.modelled.back().is_cancelled = true;
    add_cancellation(link);
  }

  // Moment storage gathers from every neighbour, so what a fluid one sends must be taken out again.
  void add_cancellation(const Link& link) {
    const LinkRule rule{.other = -1,
                        .population = link.direction,
                        .source = static_cast<std::uint16_t>(codegen::opposite(link.direction))};
    add(link.cell, spec_.format.lattices[0]->velocities[link.direction], rule, no_surface);
  }

  void add(const Link& link) {
    const int first = spec_.format.first_population(link.lattice);
    // The wall model keeps its scalars' accounts itself.
    const double weight = link.is_modelled && !is_flow(link)
                              ? 0
                              : feedback_weight(problem_, link, walls_.surfaces[link.surface]);
    const bool is_timed = is_flow(link) || link.density != 0;
    const LinkRule rule{.own = link.own - 1,
                        .other = link.other,
                        .back = link.back,
                        .density = link.density,
                        .value = link.value,
                        .weight = weight,
                        .population = static_cast<std::uint16_t>(first + link.direction),
                        .source = static_cast<std::uint16_t>(first + link.source),
                        .surface = link.surface,
                        .factor = static_cast<std::uint16_t>(
                            is_timed ? tables_.factor_column(link.timed_surface) : 0),
                        .inward = link.inward,
                        .medium = link.medium};
    const auto number = static_cast<std::uint32_t>(tables_.rule_of_link.size());
    if (link.is_modelled) tables_.modelled.push_back({&link, number});
    if (link.is_fitted) tables_.fitted.push_back(number);
    if (link.is_contact) tables_.contacts.push_back(number);
    add(link.cell, {link.shift[0], link.shift[1], link.shift[2]}, rule,
        link.is_owned ? link.surface : no_surface);
    if (link.other != 0 || link.back != 0 || link.density != 0 || link.is_amended())
      tables_.are_independent = false;
  }

  void add(std::int64_t cell, const comm::Offset& shift, const LinkRule& rule, int surface) {
    if (tables_.rule_of_link.size() == UINT32_MAX) {
      throw Failure("a block has more than 4 billion boundary links. Use more ranks");
    }
    const auto [entry, is_new] =
        known_.try_emplace(rule, static_cast<std::uint32_t>(known_.size()));
    if (is_new) {
      tables_.rules.add({{"own", rule.own},
                         {"other", rule.other},
                         {"back", rule.back},
                         {"density", rule.density},
                         {"value", rule.value},
                         {"weight", rule.weight},
                         {"population", rule.population},
                         {"source", rule.source},
                         {"surface", rule.surface},
                         {"factor", rule.factor},
                         {"inward", rule.inward},
                         {"medium", rule.medium}});
    }
    tables_.rule_of_link.push_back(entry->second);
    tables_.cells.push_back(layout_index(walls_, spec_.layout, cell));
    tables_.cells.push_back(layout_index(walls_, spec_.layout, cell, shift));
    surface_of_link_.push_back(surface);
  }

  void list_bouncing_cells() {
    std::vector<std::int64_t>& starts = tables_.bouncing_starts;
    starts.resize(walls_.surfaces.size() + 1);
    for (const WallCell& cell : walls_.cells) {
      if (cell.staircase != WallCell::no_staircase && cell.is_owned) ++starts[cell.staircase + 1];
    }
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    std::vector<std::int64_t> next = starts;
    tables_.bouncing_cells.resize(starts.back());
    tables_.bouncing_surfaces.resize(starts.back());
    for (const WallCell& cell : walls_.cells) {
      if (cell.staircase == WallCell::no_staircase || !cell.is_owned) continue;
      const std::int64_t place = next[cell.staircase]++;
      tables_.bouncing_cells[place] = layout_index(walls_, spec_.layout, cell.cell);
      tables_.bouncing_surfaces[place] = cell.staircase;
    }
  }

  const Problem& problem_;
  const Walls& walls_;
  const codegen::KernelSpec& spec_;
  std::unordered_map<LinkRule, std::uint32_t, HashOfRule> known_;
  std::vector<int> surface_of_link_;
  LinkTables tables_;
};

}  // namespace

bool is_mirror(const io::Case& setup, int face) {
  const io::Face& patches = setup.faces[face];
  const auto is_plain_slip = [](const io::Patch& patch) {
    return patch.boundary.type == io::Boundary::Type::slip &&
           std::ranges::all_of(patch.boundary.scalars, [](const io::ScalarCondition& condition) {
             return condition.kind == io::ScalarCondition::Kind::natural;
           });
  };
  // Rows have no ghost cells at the domain's x faces.
  return setup.fluid && face >= 2 && !patches.empty() &&
         std::ranges::all_of(patches, is_plain_slip);
}

LinkTables make_link_tables(const Problem& problem, const Walls& walls,
                            const codegen::KernelSpec& spec) {
  return LinkEncoder(problem, walls, spec).encode();
}

}  // namespace lbm::solver
