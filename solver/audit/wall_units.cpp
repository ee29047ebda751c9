#include "solver/audit/wall_units.hpp"

#include <fmt/format.h>

#include <cmath>
#include <optional>

#include "comm/records.hpp"

namespace lbm::solver {
namespace {

/// docs/validation.md has the errors near these ends.
constexpr double least_modelled_y_plus = 4;
constexpr double most_modelled_y_plus = 5000;

/// The grains' height in wall units from which friction no longer depends on the viscosity.
constexpr double fully_rough = 70;

constexpr double bins_per_doubling = 16;
constexpr std::int64_t cramped_bin = INT64_MAX;

/// Areas are whole numbers, so that their sums do not show the ranks.
struct AreaInBin {
  std::int64_t surface = 0;
  std::int64_t bin = 0;
  std::int64_t area = 0;
};

std::vector<AreaInBin> own_areas(const RunView& run) {
  std::map<std::array<std::int64_t, 2>, std::int64_t> areas;
  for (const RunView& view : run.levels()) {
    const auto add = [&](const WallFoot& foot, std::int64_t bin) {
      areas[{foot.surface, bin}] += std::llround(foot.area * view.problem.face_area() * 0x1p30);
    };
    const auto bin_of = [&](double friction) {
      const double y_plus = y_plus_of(view.problem, friction);
      return std::llround(bins_per_doubling * std::log2(y_plus > 1e-6 ? y_plus : 1e-6));
    };
    const Walls& walls = view.walls;
    const std::vector<double> frictions = view.level().read_friction_velocities();
    for (std::size_t i = 0; i < walls.modelled.size(); ++i) {
      if (!view.problem.owns(walls.block.cell_at(walls.modelled[i].cell))) continue;
      add(walls.modelled[i], bin_of(frictions[i]));
      if (view.level().links.wall_model()->heights()[i] < codegen::WallConstants::height - 0.5)
        add(walls.modelled[i], cramped_bin);
    }
    if (!view.level().surfaces) continue;
    const std::vector<double> values = view.level().read_surfaces(false);
    const std::size_t width = view.level().block.spec().surface_value_count();
    for (std::size_t i = 0; i < walls.measured.size(); ++i) {
      if (walls.surfaces[walls.measured[i].surface].boundary.has_wall_model) continue;
      add(walls.measured[i], bin_of(std::sqrt(values[i * width + SurfaceValue::shear_size])));
    }
  }
  std::vector<AreaInBin> list;
  list.reserve(areas.size());
  for (const auto& [key, area] : areas) list.push_back({key[0], key[1], area});
  return list;
}

WallUnits units_from(std::map<std::int64_t, std::int64_t> areas) {
  const auto cramped = static_cast<double>(areas[cramped_bin]);
  areas.erase(cramped_bin);
  double whole = 1;
  for (const auto& [bin, area] : areas) whole += static_cast<double>(area);
  const auto below = [&](double share) {
    double left = share * (whole - 1);
    auto entry = areas.begin();
    while ((left -= static_cast<double>(entry->second)) > 0) ++entry;
    return std::exp2(static_cast<double>(entry->first) / bins_per_doubling);
  };
  return {
      .low = below(0.05), .median = below(0.5), .high = below(0.95), .cramped = cramped / whole};
}

std::optional<std::string> doubt_about_wall(const RunView& run, const WallUnits& wall) {
  const io::Boundary& boundary = run.walls.surfaces[wall.surface].boundary;
  if (wall.cramped > 0.25) {
    return fmt::format(
        "has no room for its sample on {:.0f}% of the wall, so the friction there may be far off. "
        "Give gaps 9 cells, and keep a level's border 6 cells from the wall",
        100 * wall.cramped);
  }
  const double half_cell = run.setup().domain.spacing / 2;
  const bool is_rough = boundary.roughness / half_cell * wall.median > fully_rough;
  if (wall.median > most_modelled_y_plus && !is_rough) {
    return fmt::format(
        "works at a y+ of {:.3g}, above the {} that it was tested to. Refine the wall, and see "
        "whether the results change",
        wall.median, most_modelled_y_plus);
  }
  if (wall.median < least_modelled_y_plus && wall.median > codegen::WallConstants::resolved / 2) {
    return fmt::format(
        "works at a y+ of {:.2g}, where it neither resolves the wall nor was tested, so the "
        "friction may be off. Use cells that bring y+ above {} or below 1",
        wall.median, least_modelled_y_plus);
  }
  return std::nullopt;
}

}  // namespace

std::vector<WallUnits> wall_units_of(const RunView& run) {
  const io::Case& setup = run.setup();
  if (!setup.fluid || !(setup.has_wall_model() || setup.output.measures_surfaces())) return {};
  std::map<std::int64_t, std::map<std::int64_t, std::int64_t>> by_surface;
  for (const AreaInBin& part : comm::gather_records(own_areas(run), run.world))
    by_surface[part.surface][part.bin] += part.area;
  std::vector<WallUnits> all;
  for (const auto& [index, areas] : by_surface) {
    const Surface& surface = run.walls.surfaces[index];
    WallUnits& wall = all.emplace_back(units_from(areas));
    wall.name = surface.name.empty() ? io::face_names.at(surface.face.value()) : surface.name;
    wall.surface = index;
  }
  return all;
}

std::map<std::int64_t, std::string> wall_model_findings(const RunView& run) {
  std::map<std::int64_t, std::string> findings;
  if (!run.setup().has_wall_model()) return findings;
  for (const WallUnits& wall : wall_units_of(run)) {
    if (!run.walls.surfaces[wall.surface].boundary.has_wall_model) continue;
    if (const auto doubt = doubt_about_wall(run, wall)) {
      findings[wall.surface] = fmt::format(
          "the wall model at {} {}.",
          run.setup().place_of(io::boundary_paths(run.setup()).at(wall.surface)), *doubt);
    }
  }
  return findings;
}

}  // namespace lbm::solver
