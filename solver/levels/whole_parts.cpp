#include "solver/levels/whole_parts.hpp"

#include "solver/geometry/body_cells.hpp"
#include "solver/geometry/duct_ends.hpp"
#include "solver/setup/problem.hpp"

namespace lbm::solver {
namespace {

/// The coarser level holds two layers under the finer one, and its cells have links a cell long.
constexpr int clearance = 3;

comm::Box cells_round(const io::Cuboid& bounds, const io::Domain& grid) {
  comm::Box box{{}, {1, 1, 1}};
  for (int axis = 0; axis < grid.dimensions; ++axis) {
    box.low[axis] = std::llround(in_cells(bounds.min, grid)[axis]);
    box.high[axis] = std::llround(in_cells(bounds.max, grid)[axis]) + 1;
  }
  return box;
}

std::vector<comm::CellSet> parts_to_keep_whole(const io::Case& setup, const io::Domain& grid) {
  std::vector<comm::CellSet> parts;
  for (int face = 0; face < 6; ++face) {
    if (std::ranges::none_of(setup.faces[face], [](const io::Patch& patch) {
          return patch.boundary.windkessel.has_value();
        }))
      continue;
    comm::Box layer{{}, grid.cells};
    layer.low[face / 2] = face % 2 * (grid.cells[face / 2] - 1);
    layer.high[face / 2] = layer.low[face / 2] + 1;
    parts.emplace_back(layer);
  }
  for (const io::Opening& opening : setup.openings) {
    if (opening.boundary.windkessel) parts.emplace_back(cells_round(bounds_of(*opening.end), grid));
  }
  for (int index = 0; index < std::ssize(setup.bodies); ++index) {
    if (!setup.bodies[index].boundary.windkessel && !setup.bodies[index].conducts()) continue;
    const PlacedBody body = place_body(setup, index, grid);
    parts.push_back(surface_cells(body, grid, body.cells_near(grid)));
    if (body.conducts)
      parts.back() =
          parts.back() |
          solid_cells(body, grid, body.invert ? comm::Box{{}, grid.cells} : body.cells_near(grid));
  }
  for (comm::CellSet& part : parts) part = grown_in(grid, part, clearance);
  return parts;
}

}  // namespace

comm::CellSet with_whole_parts(comm::CellSet covered, const io::Case& setup,
                               const io::Domain& grid) {
  std::vector<comm::CellSet> parts = parts_to_keep_whole(setup, grid);
  const auto is_taken_in = [&](const comm::CellSet& part) {
    if ((part & covered).empty()) return false;
    covered = covered | part;
    return true;
  };
  while (std::erase_if(parts, is_taken_in) > 0) {
  }
  return covered;
}

}  // namespace lbm::solver
