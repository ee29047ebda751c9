#include "solver/audit/held_pressure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "solver/audit/extremes.hpp"
#include "solver/observers/cell_values.hpp"

namespace lbm::solver {
namespace {

constexpr double warned_pressure_miss = 0.02;  ///< Of the pressure differences in the flow.
constexpr std::int64_t most_face_points = 1 << 14;

bool is_pressure_opening(const io::Patch& patch) {
  using enum io::Boundary::Type;
  return (patch.boundary.type == pressure && !patch.boundary.windkessel) ||
         patch.boundary.type == outflow;
}

/// The dynamic pressure that a `total` opening counts, as a density.
double counted_head(const double* velocity, int face) {
  const double entering = (face % 2 == 0 ? 1 : -1) * velocity[face / 2];
  const double speed = std::min(std::hypot(velocity[0], velocity[1], velocity[2]),
                                std::max(entering, 0.0) / codegen::steep_inflow);
  return 1.5 * speed * speed;
}

/// Sums over a patch's area, as densities.
struct PatchPressure {
  double area = 0;
  double found = 0;
  double miss = 0;
};

/// For each patch of a face, from the two layers of a level's cells before it.
void add_pressures_on(const RunView& run, int face, std::vector<PatchPressure>& sums) {
  const io::Domain& domain = run.setup().domain;
  const io::Face& patches = run.setup().faces.at(face);
  const int axis = face / 2;
  const int outer = face % 2;
  comm::Box layers{{}, domain.cells};
  layers.low[axis] = outer * (domain.cells[axis] - 2);
  layers.high[axis] = layers.low[axis] + 2;
  layers = comm::intersection(layers, run.problem.bounds());
  if (layers.extent()[axis] < 2) return;
  const comm::SampleGrid grid = comm::SampleGrid{layers}.thinned(most_face_points, axis);
  const double area = run.problem.face_area() * static_cast<double>(comm::product(grid.stride));
  const SharedFlow flow(run, grid);
  const double time = run.time() - run.problem.units.time / 2;

  comm::for_each_cell(grid.points(), [&](const comm::Index3& point) {
    if (point[axis] != outer || !run.problem.owns(grid.cell_of(point))) return;
    const double* first = flow.at(point);
    const double* second = flow.at(comm::moved(point, comm::step_towards(face ^ 1)));
    if (first[CellValue::density_excess] == 0 || second[CellValue::density_excess] == 0) return;
    io::Vector3 place = domain.centre_of(grid.cell_of(point));
    place[axis] = domain.origin[axis] + outer * domain.size[axis];
    const auto patch = patch_at(patches, place);
    if (!is_pressure_opening(*patch)) return;
    std::array<double, CellValue::scalars> on_face{};
    for (std::size_t i = 0; i < on_face.size(); ++i) on_face[i] = 1.5 * first[i] - 0.5 * second[i];
    const io::Boundary& boundary = patch->boundary;
    PatchPressure& sum = sums[patch - patches.begin()];
    sum.area += area;
    sum.found += area * on_face[CellValue::density_excess];
    if (boundary.type == io::Boundary::Type::outflow) {
      // Its mean is held by force, so take what a `pressure` opening would give way by.
      const int normal = CellValue::velocity + axis;
      sum.miss += area * (outer == 1 ? 1.5 : -1.5) * (first[normal] - second[normal]);
      return;
    }
    sum.miss +=
        area *
        (on_face[CellValue::density_excess] +
         (boundary.is_total ? counted_head(&on_face[CellValue::velocity], face) : 0) -
         run.problem.units.density_excess(boundary.pressure(place) * boundary.time_factor(time)));
  });
}

/// The flow's largest dynamic pressure, its largest difference from this one, or what drives it, as
/// a density.
double pressure_scale(const RunView& run, const FlowExtremes& extremes, double density_excess) {
  const Drive& drive = run.problem.drive;
  const double speed = run.diagnostics.totals().max_speed;
  const double expected = drive.expected_speed / run.problem.units.velocity();
  // A drive that varies passes through moments of rest.
  const double fastest = std::max(speed, run.problem.drive_varies() ? expected : 0);
  return std::max({1.5 * fastest * fastest, extremes.highest_density - density_excess,
                   density_excess - extremes.lowest_density,
                   (drive.pressure_difference +
                    run.setup().fluid->density * drive.acceleration * drive.length) /
                       run.problem.units.pressure()});
}

}  // namespace

std::optional<std::string> missed_pressure_finding(const RunView& run,
                                                   const FlowExtremes& extremes) {
  const io::Case& setup = run.setup();
  PatchPressure worst{.area = 1};
  std::size_t worst_surface = 0;
  const auto mean_miss = [](const PatchPressure& sum) {
    return sum.area > 0 ? sum.miss / sum.area : 0;
  };
  std::size_t first_surface = 0;
  for (int face = 0; face < 6; first_surface += setup.faces[face++].size()) {
    if (std::ranges::none_of(setup.faces[face], is_pressure_opening) ||
        setup.domain.cells[face / 2] < 2) {
      continue;
    }
    std::vector<PatchPressure> sums(setup.faces[face].size());
    for (const RunView& level : run.levels()) add_pressures_on(level, face, sums);
    for (std::size_t patch = 0; patch < sums.size(); ++patch) {
      if (std::abs(mean_miss(sums[patch])) <= std::abs(mean_miss(worst))) continue;
      worst = sums[patch];
      worst_surface = first_surface + patch;
    }
  }
  if (worst.miss == 0) return std::nullopt;
  const double share =
      std::abs(mean_miss(worst)) / pressure_scale(run, extremes, worst.found / worst.area);
  if (share <= warned_pressure_miss) return std::nullopt;
  return fmt::format(
      "the flow spreads or converges through {}, which puts the pressure there off by about "
      "{:+.2g}, or {:.0f}% of the differences in the flow. Put a straight duct before it, as long "
      "as it "
      "is wide, or move it farther from what draws or turns the flow.",
      setup.place_of(io::boundary_paths(setup).at(worst_surface)),
      mean_miss(worst) * run.problem.units.pressure(), 100 * share);
}

}  // namespace lbm::solver
