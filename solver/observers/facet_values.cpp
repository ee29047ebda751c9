#include "solver/observers/facet_values.hpp"

#include <numeric>

#include "comm/records.hpp"
#include "solver/near_wall/nearby_walls.hpp"

namespace lbm::solver {
namespace {

struct KeyedPlace {
  std::array<std::int64_t, 2> key;
  MeasuredPlace place;
};

template <typename Record>
std::vector<Record> sent_to_root(std::vector<Record> own, const comm::World& world) {
  std::vector<std::vector<Record>> by_rank(world.size());
  by_rank.front() = std::move(own);
  return comm::deliver_records(by_rank, world);
}

/// From one foot's values, in the case's units.
void append_quantity(const Problem& problem, const std::string& name, const double* value,
                     std::vector<double>& row) {
  const Units& units = problem.units;
  const double stress = units.density * units.velocity() * units.velocity();
  const double pressure = value[SurfaceValue::density_excess] * units.pressure();
  const double* shear = value + SurfaceValue::shear;
  const double size = value[SurfaceValue::shear_size];
  if (name == "pressure") row.push_back(units.pressure_level + pressure);
  if (name == "cp")
    row.push_back(2 * pressure /
                  (units.density * std::pow(problem.setup.reference.velocity.value(), 2)));
  if (name == "wall_shear")
    row.insert(row.end(), {shear[0] * stress, shear[1] * stress, shear[2] * stress});
  if (name == "mean_shear_size") row.push_back(size * stress);
  if (name == "y_plus") row.push_back(y_plus_of(problem, std::sqrt(size)));
  // He & Ku, J. Biomech. Eng. 118, 1996.
  if (name == "osi")
    row.push_back(size > 0 ? std::max(1 - std::hypot(shear[0], shear[1], shear[2]) / size, 0.0) / 2
                           : 0);
  for (std::size_t index = 0; index < problem.physics.scalars.size(); ++index) {
    if (name != problem.setup.scalars[index].name + "_flux") continue;
    row.push_back(value[SurfaceValue::fluxes + index] * problem.physics.scalars[index].scale *
                  units.velocity());
  }
}

}  // namespace

FacetValues::FacetValues(const RunView& run, std::size_t body,
                         const std::function<Skin(double)>& make_skin)
    : run_(run), body_(body) {
  std::vector<KeyedPlace> own;
  for (const RunView& level : run_.levels()) {
    for (const WallFoot& foot : level.walls.measured) {
      if (!is_on_body(level, foot)) continue;
      own.push_back(
          {{level.problem.level(), key_of(level.problem, level.walls.block.cell_at(foot.cell))},
           {foot.point, foot.normal, level.problem.units.length, foot.area}});
    }
  }
  const std::vector<KeyedPlace> all = sent_to_root(std::move(own), run_.world);
  run_.files.on_root([&] {
    // In the grid's order, so that the sums do not show the ranks.
    order_.resize(all.size());
    std::iota(order_.begin(), order_.end(), 0);
    std::ranges::sort(order_, {}, [&](std::size_t i) { return all[i].key; });
    std::vector<MeasuredPlace> places;
    places.reserve(all.size());
    for (const std::size_t i : order_) places.push_back(all[i].place);
    const double spacing = places.empty() ? run_.problem.units.length : places.back().spacing;
    skin_ = make_skin(spacing);
    weights_ = weigh_facets(run_.setup().domain, places, skin_);
  });
}

bool FacetValues::is_on_body(const RunView& level, const WallFoot& foot) const {
  return level.walls.surfaces[foot.surface].body == static_cast<int>(body_);
}

std::vector<double> FacetValues::read(const std::vector<io::Field>& fields, bool means) const {
  std::vector<double> rows;
  for (const RunView& level : run_.levels()) {
    const std::vector<double> values = level.level().read_surfaces(means);
    const std::size_t width = level.level().block.spec().surface_value_count();
    for (std::size_t i = 0; i < level.walls.measured.size(); ++i) {
      if (!is_on_body(level, level.walls.measured[i])) continue;
      for (const io::Field& field : fields)
        append_quantity(level.problem, field.name, &values[i * width], rows);
    }
  }
  rows = sent_to_root(std::move(rows), run_.world);
  const std::size_t width = io::components_in(fields);
  std::vector<double> values(skin_.size() * (width + 1));
  for (std::size_t facet = 0; facet < skin_.size(); ++facet) {
    double* row = &values[facet * (width + 1)];
    for (const auto& [place, weight] : weights_.terms[facet]) {
      for (std::size_t k = 0; k < width; ++k) row[k] += weight * rows[order_[place] * width + k];
    }
    row[width] = weights_.wetted_areas[facet];
  }
  return values;
}

}  // namespace lbm::solver
