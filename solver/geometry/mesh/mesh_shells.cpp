// Which of a mesh's open parts belong together, and whether they enclose anything.
#include <iterator>
#include <map>
#include <utility>

#include "io/geometry/disjoint_sets.hpp"
#include "solver/geometry/mesh/line_index.hpp"

namespace lbm::solver {
namespace {

using RimEdge = io::Mesh::RimEdge;

/// A closed part, or open ones that only cracks keep apart.
struct PartGroup {
  Shell shell;
  std::vector<RimEdge> rims;  ///< Without the cracks.
};

struct RimPoint {
  io::Vector3 place;  ///< In widths of a crack.
  std::uint32_t edge;
  std::optional<std::uint32_t> across;  ///< Another part that ends there too.
};

/// A crack is up to about a cell wide; more on a mesh whose rims would take too many points.
std::vector<RimPoint> points_along_rims(const GridMesh& placed) {
  const std::vector<RimEdge>& rims = placed.mesh.rims;
  const auto length = [&](const RimEdge& edge) {
    return distance_between(placed.position(edge.ends[0]), placed.position(edge.ends[1]));
  };
  double total = 0;
  for (const RimEdge& edge : rims) total += length(edge);
  const double width = std::max(1.0, total / 1e6);
  std::vector<RimPoint> points;
  for (std::uint32_t edge = 0; edge < rims.size(); ++edge) {
    const io::Vector3 from = placed.position(rims[edge].ends[0]);
    const io::Vector3 along = stepped(placed.position(rims[edge].ends[1]), -1, from);
    const int count = 1 + static_cast<int>(2 * length(rims[edge]) / width);
    for (int i = 0; i < count; ++i) {
      points.push_back({stepped({}, 1 / width, stepped(from, (i + 0.5) / count, along)), edge});
    }
  }
  return points;
}

/// Points that are near each other share a bin in one of four staggered grids.
void look_across_cracks(const std::vector<RimEdge>& rims, std::vector<RimPoint>& points) {
  std::vector<std::pair<std::array<std::int32_t, 3>, std::uint32_t>> bins(points.size());
  for (const double stagger : {0.1, 0.35, 0.6, 0.85}) {
    for (std::uint32_t i = 0; i < points.size(); ++i) {
      for (int axis = 0; axis < 3; ++axis) {
        bins[i].first[axis] = static_cast<int>(std::floor(points[i].place[axis] + stagger));
      }
      bins[i].second = i;
    }
    std::ranges::sort(bins);
    const auto part_at = [&](std::size_t i) { return rims[points[bins[i].second].edge].part; };
    for (std::size_t first = 0, end = 0; first < bins.size(); first = end) {
      std::size_t other = first;
      for (; end < bins.size() && bins[end].first == bins[first].first; ++end) {
        if (part_at(end) != part_at(first)) other = end;
      }
      for (std::size_t i = first; i < end && other != first; ++i) {
        points[bins[i].second].across = part_at(part_at(i) == part_at(first) ? other : first);
      }
    }
  }
}

/// Joins each part that has others along a third of its rim to those, and returns the rims that are
/// left. Parts whose rims merely cross stay apart.
std::vector<RimEdge> join_across_cracks(const GridMesh& placed, io::DisjointSets& groups) {
  const std::vector<RimEdge>& rims = placed.mesh.rims;
  if (std::ranges::adjacent_find(rims, std::not_equal_to{}, &RimEdge::part) == rims.end()) {
    return rims;
  }
  std::vector<RimPoint> points = points_along_rims(placed);
  look_across_cracks(rims, points);
  std::vector<std::int64_t> part_votes(placed.mesh.part_count);
  for (const RimPoint& point : points) part_votes[rims[point.edge].part] += point.across ? 2 : -1;
  for (const RimPoint& point : points) {
    const std::uint32_t part = rims[point.edge].part;
    if (point.across && part_votes[part] > 0) groups.join(part, *point.across);
  }
  std::vector<bool> is_free(rims.size());
  for (const RimPoint& point : points) {
    if (!point.across || groups.root(*point.across) != groups.root(rims[point.edge].part)) {
      is_free[point.edge] = true;
    }
  }
  std::vector<RimEdge> left;
  for (std::size_t edge = 0; edge < rims.size(); ++edge) {
    if (is_free[edge]) left.push_back(rims[edge]);
  }
  return left;
}

/// Of the lines that meet a shell, the share that cross it an odd number of times: 0 if it is
/// closed, 1/3 for a cube without a lid, and 1 if it is flat.
double openness(const GridMesh& placed, const Shell& shell) {
  double met = 0;
  double odd = 0;
  for (const codegen::Velocity& velocity : survey_lines) {
    LineIndex index = LineIndex::over(velocity, shell.bounds, 128);
    index.build(placed, shell.triangles);
    const double area_per_line = 1 / length_of(vector_of(velocity));
    for (std::int64_t line = 0; line < index.line_count(); ++line) {
      if (!index.on(line).empty()) met += area_per_line;
      if (index.on(line).size() % 2 != 0) odd += area_per_line;
    }
  }
  return met > 0 ? odd / met : 1;
}

/// As for a building without a floor, or a quarter of a body between two planes of symmetry.
bool is_closed_by_faces(const GridMesh& placed, const std::vector<RimEdge>& rims,
                        const io::Domain& domain) {
  unsigned touched = 0;
  for (const RimEdge& edge : rims) {
    unsigned faces = 0;
    for (int axis = 0; axis < domain.dimensions; ++axis) {
      if (domain.periodic[axis]) continue;
      const auto [low, high] =
          std::minmax({placed.position(edge.ends[0])[axis], placed.position(edge.ends[1])[axis]});
      if (high <= 0) faces |= 1U << 2 * axis;
      if (low >= static_cast<double>(domain.cells[axis] - 1)) faces |= 2U << 2 * axis;
    }
    if (faces == 0) return false;
    touched |= faces;
  }
  return (touched & touched >> 1 & 0b010101U) == 0;
}

/// The points of each connected rim that is at least half as large as the shell.
std::vector<std::vector<io::Vector3>> large_rims(const GridMesh& placed, const PartGroup& group) {
  io::DisjointSets loops;
  std::map<std::uint32_t, std::uint32_t> member_of;
  const auto member = [&](std::uint32_t vertex) {
    const auto [found, is_new] = member_of.emplace(vertex, loops.size());
    if (is_new) loops.add();
    return found->second;
  };
  for (const RimEdge& edge : group.rims) {
    const std::uint32_t first = member(edge.ends[0]);
    loops.join(first, member(edge.ends[1]));
  }
  std::vector<std::vector<io::Vector3>> rims(loops.size());
  std::vector<comm::Box> bounds(loops.size());
  for (const auto& [vertex, index] : member_of) {
    const std::uint32_t loop = loops.root(index);
    rims[loop].push_back(placed.position(vertex));
    bounds[loop] = hull_of(bounds[loop], comm::box_at(placed.ticks[vertex]));
  }
  const std::int64_t size = std::ranges::max(group.shell.bounds.extent());
  std::vector<std::vector<io::Vector3>> large;
  for (std::size_t loop = 0; loop < rims.size(); ++loop) {
    if (2 * std::ranges::max(bounds[loop].extent()) >= size) large.push_back(std::move(rims[loop]));
  }
  return large;
}

/// Whether a rim reaches at least half as far as the shell along its own length, width and depth.
/// That of a blade or a trough does, while that of a bowl or a tube is flat.
bool spans_shell(const GridMesh& placed, const std::vector<io::Vector3>& rim, const Shell& shell) {
  const auto farthest = [&](const auto& measure) {
    const auto offset = [&](const io::Vector3& point) { return stepped(point, -1, rim.front()); };
    return offset(std::ranges::max(rim, {}, [&](const auto& p) { return measure(offset(p)); }));
  };
  const io::Vector3 along = farthest(length_of);
  const io::Vector3 normal = cross(
      along, farthest([&](const io::Vector3& offset) { return length_of(cross(along, offset)); }));
  if (length_of(normal) == 0) return false;

  std::vector<io::Vector3> surface;
  for (const std::uint32_t triangle : shell.triangles) {
    for (const std::uint32_t vertex : placed.mesh.triangles[triangle]) {
      surface.push_back(placed.position(vertex));
    }
  }
  return std::ranges::all_of(std::array{along, normal, cross(along, normal)}, [&](const auto& way) {
    const auto reach = [&](const std::vector<io::Vector3>& points) {
      const auto [least, most] =
          std::ranges::minmax(points, {}, [&](const io::Vector3& p) { return inner(p, way); });
      return inner(stepped(most, -1, least), way) / length_of(way);
    };
    return 2 * reach(rim) + 1e-3 >= reach(surface);
  });
}

bool is_sheet(const GridMesh& placed, const PartGroup& group, const io::Domain& domain,
              bool is_duct) {
  const Shell& shell = group.shell;
  if (is_closed_by_faces(placed, group.rims, domain)) return false;
  const std::vector<std::vector<io::Vector3>> rims = large_rims(placed, group);
  if (rims.empty()) return false;
  const double open = openness(placed, shell);
  // A surface that was given a back is meant to be thin.
  const auto has_back = [&](std::uint32_t triangle) { return placed.mesh.two_sided[triangle]; };
  if (open > 0.15 && !is_duct && std::ranges::all_of(shell.triangles, has_back)) return true;
  const bool is_shallow_dish = open > 0.9 && rims.size() == 1;
  const auto spans = [&](const auto& rim) { return spans_shell(placed, rim, shell); };
  return is_shallow_dish || (open > 0.35 && std::ranges::any_of(rims, spans));
}

/// Whether the sheets enclose something after all: between wide cracks, or as a duct's only walls.
bool sheets_enclose(const GridMesh& placed, bool is_duct) {
  const Shell& sheets = placed.shells[GridMesh::sheets];
  if (sheets.triangles.empty()) return false;
  comm::Box others;
  for (const Shell& shell : std::span(placed.shells).subspan(1)) {
    others = hull_of(others, shell.bounds);
  }
  return (is_duct && hull_of(others, sheets.bounds) != others) || openness(placed, sheets) < 0.1;
}

}  // namespace

void find_shells(GridMesh& placed, const io::Domain& domain, bool is_duct) {
  const io::Mesh& mesh = placed.mesh;
  io::DisjointSets joined(mesh.part_count);
  const std::vector<RimEdge> rims = join_across_cracks(placed, joined);
  const std::vector<std::uint32_t> group_of = joined.numbered();
  std::vector<PartGroup> groups(group_of.empty() ? 0 : std::ranges::max(group_of) + 1);
  for (const RimEdge& edge : rims) groups[group_of[edge.part]].rims.push_back(edge);
  for (std::uint32_t triangle = 0; triangle < mesh.triangles.size(); ++triangle) {
    Shell& shell = groups[group_of[mesh.part_of[triangle]]].shell;
    shell.is_closed = mesh.surfaces[triangle] != 0;
    shell.triangles.push_back(triangle);
    for (const comm::Index3& corner : placed.corners(triangle)) {
      shell.bounds = hull_of(shell.bounds, comm::box_at(corner));
    }
  }

  placed.shell_of.assign(mesh.triangles.size(), GridMesh::sheets);
  placed.shells.resize(1);
  const auto add_shell = [&](Shell shell) {
    for (const std::uint32_t triangle : shell.triangles) {
      placed.shell_of[triangle] = placed.shells.size();
    }
    placed.shells.push_back(std::move(shell));
  };
  for (PartGroup& group : groups) {
    if (group.shell.is_closed || !is_sheet(placed, group, domain, is_duct)) {
      add_shell(std::move(group.shell));
      continue;
    }
    Shell& sheets = placed.shells[GridMesh::sheets];
    std::ranges::copy(group.shell.triangles, std::back_inserter(sheets.triangles));
    sheets.bounds = hull_of(sheets.bounds, group.shell.bounds);
  }
  if (sheets_enclose(placed, is_duct)) add_shell(std::exchange(placed.shells.front(), {}));
}

}  // namespace lbm::solver
