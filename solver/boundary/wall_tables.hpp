#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "codegen/kernel/declaration.hpp"
#include "codegen/kernel/kernel_spec.hpp"
#include "solver/boundary/grouping.hpp"
#include "solver/boundary/walls.hpp"

// A block's walls as kernels read them: see codegen/templates/update.cl and links.cl.
namespace lbm::solver {

/// Whether a face is a plane of symmetry with ghost cells beyond it. Filling those with the fluid's
/// mirror image is far cheaper than a rule for each link, so its links are left uncut.
bool is_mirror(const io::Case& setup, int face);

struct LinkTables {
  /// The walls' cells less the links that mirrors serve; none if there is no such link.
  std::vector<WallCell> mirrored_cells;
  std::vector<std::int64_t> cells;  ///< For each link, its own cell and its source in the layout.
  std::vector<std::uint32_t> rule_of_link;
  codegen::Table rules;

  /// Links that differ from bounce-back come first, in four runs, each by cell: the flow's of
  /// cells that the wall model corrects alone, those of cells whose correction never changes, the
  /// flow's others, and the scalars'. These are the runs' ends.
  std::int64_t fused_links = 0;
  std::int64_t fixed_links = 0;
  std::int64_t flow_links = 0;
  std::int64_t active_links = 0;
  bool are_independent = true;  ///< No rule reads a population that another link changes.

  Grouping by_surface;

  /// The cells on resting staircases, in the layout and by surface.
  std::vector<std::int64_t> bouncing_cells;
  std::vector<std::uint16_t> bouncing_surfaces;
  std::vector<std::int64_t> bouncing_starts;

  std::vector<int> timed_surfaces;  ///< Those of the time factors' columns 2, 4, ...

  int factor_column(int surface) const {
    const auto found = std::ranges::lower_bound(timed_surfaces, surface);
    const bool is_timed = found != timed_surfaces.end() && *found == surface;
    return is_timed ? 2 * static_cast<int>(1 + (found - timed_surfaces.begin())) : 0;
  }

  struct Numbered {
    const Link* link;  ///< Among the walls'.
    std::uint32_t number;
    bool is_cancelled = false;  ///< The next link takes out what comes from the fluid beyond it.
  };
  std::vector<Numbered> modelled;       ///< The flow's and then the scalars', each by cell.
  std::vector<std::uint32_t> fitted;    ///< The numbers of Walls::fitted.
  std::vector<std::uint32_t> contacts;  ///< Those of Conductors::contacts.
};

LinkTables make_link_tables(const Problem& problem, const Walls& walls,
                            const codegen::KernelSpec& spec);

struct FlagTables {
  std::vector<std::uint8_t> flags;
  std::vector<std::uint32_t> first_entries;  ///< For each segment, the listed cells before it.
  std::vector<std::uint32_t> cuts;           ///< For each common flag, then each listed cell.

  /// With moment storage, the cells that have a correction, in the order of their links: which of
  /// the listed cells each is, and where its links end.
  std::vector<std::array<std::uint32_t, 2>> corrected_cells;
  std::int64_t fused_cells = 0;  ///< Where those with the fused links end.
  std::int64_t fixed_cells = 0;  ///< Likewise.

  // On a refined grid.
  std::vector<codegen::Role> roles;
  std::optional<codegen::PackedRows> arrivals;  ///< The indices at which the step keeps them.

  std::optional<codegen::PackedRows> layer;  ///< With a wall model, the indices that feel it.

  /// Each listed cell has room for one, if any needs it.
  std::int64_t corrections() const {
    return corrected_cells.empty() ? 0 : std::ssize(cuts) - codegen::Flag::listed;
  }
};

FlagTables make_flag_tables(const Walls& walls, const LinkTables& links,
                            const codegen::KernelSpec& spec);

/// The vectors that hold these cells, whose flags then tell the step kernel to look them up.
codegen::PackedRows mark_cells(const Walls& walls, const codegen::KernelSpec& spec,
                               std::span<const comm::Index3> cells, FlagTables& tables);

/// For a level of a refined grid, of whose cells other levels sample these.
void add_roles(const LevelCells& cells, const Walls& walls, const codegen::KernelSpec& spec,
               std::span<const comm::Index3> sampled, FlagTables& tables);

/// Of a cell that the walls count by Box::index_of.
inline std::int64_t layout_index(const Walls& walls, const codegen::Layout& layout,
                                 std::int64_t cell, const comm::Offset& shift = {}) {
  return layout.index_of(comm::moved(comm::Box{{}, walls.block.extent()}.cell_at(cell), shift));
}

}  // namespace lbm::solver
