#include "solver/observers/stencil.hpp"

#include <cmath>
#include <optional>

#include "solver/geometry/vectors.hpp"

namespace lbm::solver {
namespace {

constexpr int fit_radius = 3;

/// A point on a surface has a fluid cell this near along every axis, even in a concave corner.
constexpr double surface_reach = 1.1;

io::Vector3 offset_of(const comm::Index3& cell, const io::Vector3& point) {
  return {cell[0] - point[0], cell[1] - point[1], cell[2] - point[2]};
}

std::int64_t flags_at(const Surroundings& around, const comm::Index3& cell) {
  return around.flags.empty() ? 0 : around.flags[around.box.index_of(cell)];
}

std::optional<Stencil> multilinear_stencil(const io::Vector3& point, const Surroundings& around) {
  comm::Box corners;
  io::Vector3 share{};
  for (int axis = 0; axis < 3; ++axis) {
    const std::int64_t count = std::min<std::int64_t>(2, around.box.extent()[axis]);
    corners.low[axis] = std::clamp(static_cast<std::int64_t>(std::floor(point[axis])),
                                   around.box.low[axis], around.box.high[axis] - count);
    if (count == 2) share[axis] = point[axis] - corners.low[axis];
    corners.high[axis] = corners.low[axis] + (share[axis] == 0 ? 1 : 2);
  }
  Stencil stencil;
  bool blocked = false;
  comm::for_each_cell(corners, [&](const comm::Index3& cell) {
    double weight = 1;
    std::int64_t obstacles = Surroundings::solid;
    for (int axis = 0; axis < 3; ++axis) {
      weight *= cell[axis] == corners.low[axis] ? 1 - share[axis] : share[axis];
      if (cell[axis] + 1 < corners.high[axis]) obstacles |= 1 << (2 * axis + 1);
    }
    blocked = blocked || (flags_at(around, cell) & obstacles) != 0;
    stencil.push_back({cell, weight});
  });
  return blocked ? std::nullopt : std::optional(stencil);
}

/// The fluid cells near a point that the nearest one reaches without crossing a surface, with
/// weights that fall smoothly to zero. With a `foot`, the nearest is one on the point's side of it.
Stencil connected_fluid(const io::Vector3& point, const Surroundings& around,
                        const std::optional<io::Vector3>& foot = std::nullopt) {
  const auto closeness = [&](const comm::Index3& cell) {
    const double rest =
        1 - inner(offset_of(cell, point), offset_of(cell, point)) / (fit_radius * fit_radius);
    const bool usable = rest > 0 && (flags_at(around, cell) & Surroundings::solid) == 0;
    return usable ? rest * rest : 0;
  };
  StencilTerm nearest;
  comm::for_each_cell(around.box, [&](const comm::Index3& cell) {
    const io::Vector3 offset = offset_of(cell, point);
    if (foot && inner(offset_of(cell, *foot), stepped(point, -1, *foot)) <= 0) return;
    if (std::max({std::abs(offset[0]), std::abs(offset[1]), std::abs(offset[2])}) <=
            surface_reach &&
        closeness(cell) > nearest.weight) {
      nearest = {cell, closeness(cell)};
    }
  });
  if (nearest.weight == 0) return {};

  Stencil cells{nearest};
  std::vector<bool> seen(around.box.volume());
  seen[around.box.index_of(nearest.cell)] = true;
  for (std::size_t next = 0; next < cells.size(); ++next) {
    for (int face = 0; face < 6; ++face) {
      const comm::Index3 cell = comm::moved(cells[next].cell, comm::step_towards(face));
      const bool cut = (flags_at(around, cells[next].cell) >> face & 1) != 0;
      if (cut || !around.box.contains(cell) || seen[around.box.index_of(cell)]) continue;
      seen[around.box.index_of(cell)] = true;
      if (closeness(cell) > 0) cells.push_back({cell, closeness(cell)});
    }
  }
  return cells;
}

/// A weighted least-squares fit, by Gram-Schmidt on the monomials over the cells. A monomial that
/// the cells cannot tell from lower ones is left out, so a narrow gap gets a lower order.
Stencil fitted_stencil(const io::Vector3& point, const Stencil& cells) {
  constexpr std::array<std::array<int, 2>, 10> monomials{
      {{3, 3}, {0, 3}, {1, 3}, {2, 3}, {0, 0}, {1, 1}, {2, 2}, {0, 1}, {0, 2}, {1, 2}}};
  // A function's values at the cells, then at the point.
  using Function = std::vector<double>;
  const auto inner = [&](const Function& a, const Function& b) {
    double sum = 0;
    for (std::size_t i = 0; i < cells.size(); ++i) sum += cells[i].weight * a[i] * b[i];
    return sum;
  };
  const io::Vector3 centre = offset_of(cells.front().cell, {});
  std::vector<Function> basis;
  for (const std::array<int, 2>& axes : monomials) {
    const auto monomial = [&](const io::Vector3& x) {
      const auto factor = [&](int axis) { return axis < 3 ? x[axis] : 1; };
      return factor(axes[0]) * factor(axes[1]);
    };
    Function function;
    for (const StencilTerm& term : cells)
      function.push_back(monomial(offset_of(term.cell, centre)));
    function.push_back(
        monomial({point[0] - centre[0], point[1] - centre[1], point[2] - centre[2]}));
    for (const Function& lower : basis) {
      const double overlap = inner(function, lower);
      for (std::size_t i = 0; i < function.size(); ++i) function[i] -= overlap * lower[i];
    }
    const double norm = std::sqrt(inner(function, function));
    if (norm < 1e-3) continue;
    for (double& value : function) value /= norm;
    basis.push_back(function);
  }
  Stencil stencil = cells;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    double sum = 0;
    for (const Function& function : basis) sum += function[i] * function.back();
    stencil[i].weight *= sum;
  }
  return stencil;
}

}  // namespace

comm::Box stencil_reach(const io::Vector3& point, int dimensions) {
  comm::Box box{{}, {1, 1, 1}};
  for (int axis = 0; axis < dimensions; ++axis) {
    box.low[axis] = static_cast<std::int64_t>(std::floor(point[axis])) + 1 - fit_radius;
    box.high[axis] = box.low[axis] + 2 * fit_radius;
  }
  return box;
}

Stencil stencil_at(const io::Vector3& point, const Surroundings& around) {
  if (std::optional<Stencil> stencil = multilinear_stencil(point, around)) return *stencil;
  const Stencil cells = connected_fluid(point, around);
  return cells.empty() ? cells : fitted_stencil(point, cells);
}

WallStencil wall_stencil_at(const io::Vector3& point, const io::Vector3& foot, double clearance,
                            const Surroundings& around) {
  // As near as a mesh's single precision can say.
  constexpr double on_wall = 1e-4;
  const double height = distance_between(point, foot);
  const Stencil cells = height < on_wall ? Stencil{} : connected_fluid(point, around, foot);
  if (cells.empty()) return {{}, 1};

  WallStencil wall{fitted_stencil(point, cells)};
  const Stencil at_foot = fitted_stencil(foot, cells);
  for (std::size_t i = 0; i < cells.size(); ++i) wall.change[i].weight -= at_foot[i].weight;
  clearance = std::min(clearance, length_of(offset_of(cells.front().cell, point)));
  wall.share = (1 - height) * clearance / (clearance + height);
  return wall;
}

}  // namespace lbm::solver
