#include <algorithm>
#include <unordered_map>

#include "solver/boundary/wall_tables.hpp"
#include "solver/geometry/parallel.hpp"

namespace lbm::solver {
namespace {

using codegen::Flag;

// Padding and ghosts count as solid.
std::vector<std::uint8_t> flag_solids(const Walls& walls, const codegen::Layout& layout) {
  std::vector<std::uint8_t> flags(layout.size, Flag::solid);
  const comm::Index3 extent = walls.block.extent();
  parallel_for(extent[1] * extent[2], [&](std::int64_t row) {
    const comm::Index3 first = walls.block.cell_at(row * extent[0]);
    const std::int64_t start = layout.address_of({0, row % extent[1], row / extent[1]});
    walls.idle().for_each_fluid(first, walls.block.high[0], [&](std::int64_t x) {
      flags[layout.index_at(start + x - first[0])] = Flag::plain;
    });
  });
  return flags;
}

std::uint32_t cut_on_device(const WallCell& cell, const codegen::KernelSpec& spec) {
  const bool is_marked = spec.leaves_forces() && cell.staircase != WallCell::no_staircase;
  return cell.cut | (is_marked ? Flag::on_staircase : 0);
}

// The commonest sets of cut links get a flag of their own, which spares two dependent loads.
std::unordered_map<std::uint32_t, int> flags_of_common_cuts(const std::vector<WallCell>& cells,
                                                            const codegen::KernelSpec& spec) {
  std::unordered_map<std::uint32_t, std::int64_t> counts;
  for (const WallCell& cell : cells) ++counts[cut_on_device(cell, spec)];
  counts.erase(0);
  std::vector<std::pair<std::uint32_t, std::int64_t>> ranked(counts.begin(), counts.end());
  std::ranges::sort(ranked, {},
                    [](const auto& entry) { return std::pair(-entry.second, entry.first); });
  std::unordered_map<std::uint32_t, int> flags;
  for (int i = 0; i < std::ssize(ranked) && Flag::marked + 1 + i < Flag::listed; ++i) {
    flags[ranked[i].first] = Flag::marked + 1 + i;
  }
  return flags;
}

// A walk through links that are sorted by cell.
struct LinkRun {
  std::int64_t next = 0;
  std::int64_t end = 0;
  std::vector<std::array<std::uint32_t, 2>> cells;

  // Passes the links of the cell at `n`, and records it if it has any.
  bool take(const LinkTables& links, std::int64_t n, std::uint32_t entry) {
    const std::int64_t first = next;
    while (next < end && links.cells[2 * next] == n) ++next;
    if (next > first) cells.push_back({entry, static_cast<std::uint32_t>(next)});
    return next > first;
  }
};

}  // namespace

FlagTables make_flag_tables(const Walls& walls, const LinkTables& links,
                            const codegen::KernelSpec& spec) {
  FlagTables tables{
      .flags = flag_solids(walls, spec.layout),
      .first_entries = std::vector<std::uint32_t>(spec.layout.size / Flag::segment + 1),
      .cuts = std::vector<std::uint32_t>(Flag::listed)};
  const std::vector<WallCell>& of_fluid =
      links.mirrored_cells.empty() ? walls.cells : links.mirrored_cells;
  std::vector<WallCell> merged;
  if (walls.conductors)
    std::ranges::merge(of_fluid, walls.conductors->cells, std::back_inserter(merged), {},
                       &WallCell::cell, &WallCell::cell);
  const std::vector<WallCell>& cells = walls.conductors ? merged : of_fluid;
  const std::unordered_map<std::uint32_t, int> common = flags_of_common_cuts(cells, spec);
  for (const auto& [cut, flag] : common) tables.cuts[flag] = cut;

  std::array<LinkRun, 3> runs;
  if (spec.format.has_moments()) {
    runs = {LinkRun{0, links.fused_links, {}}, LinkRun{links.fused_links, links.fixed_links, {}},
            LinkRun{links.fixed_links, links.flow_links, {}}};
  }
  std::int64_t segment = -1;
  for (const WallCell& cell : cells) {
    if (cell.cut == 0) continue;
    const std::int64_t n = layout_index(walls, spec.layout, cell.cell);
    const auto entry = static_cast<std::uint32_t>(tables.cuts.size() - Flag::listed);
    const bool is_corrected =
        std::ranges::any_of(runs, [&](LinkRun& run) { return run.take(links, n, entry); });
    const std::uint32_t cut = cut_on_device(cell, spec);
    if (const auto found = common.find(cut); found != common.end() && !is_corrected) {
      tables.flags[n] = static_cast<std::uint8_t>(found->second);
      continue;
    }
    if (segment != n / Flag::segment) {
      segment = n / Flag::segment;
      tables.first_entries[segment] = entry;
    }
    tables.flags[n] =
        static_cast<std::uint8_t>(Flag::listed + entry - tables.first_entries[segment]);
    tables.cuts.push_back(cut | (is_corrected ? 1U : 0U));
  }
  tables.fused_cells = std::ssize(runs[0].cells);
  tables.fixed_cells = tables.fused_cells + std::ssize(runs[1].cells);
  for (const LinkRun& run : runs)
    tables.corrected_cells.insert(tables.corrected_cells.end(), run.cells.begin(), run.cells.end());
  return tables;
}

codegen::PackedRows mark_cells(const Walls& walls, const codegen::KernelSpec& spec,
                               std::span<const comm::Index3> cells, FlagTables& tables) {
  codegen::PackedRows vectors(spec.layout.size, spec.shape.cells_per_item);
  for (const comm::Index3& cell : cells) {
    const std::int64_t n = spec.layout.index_of(comm::Box{cell}.relative_to(walls.block.low).low);
    vectors.hold(n);
    if (tables.flags[n] == Flag::plain) tables.flags[n] = Flag::marked;
  }
  vectors.number();
  return vectors;
}

}  // namespace lbm::solver
