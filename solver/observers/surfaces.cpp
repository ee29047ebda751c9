// The values on a body's own facets. The root gathers what the cut cells measure, and spreads it.
#include <numeric>

#include "comm/records.hpp"
#include "io/fields/surface_file.hpp"
#include "solver/geometry/vectors.hpp"
#include "solver/near_wall/nearby_walls.hpp"
#include "solver/observers/facet_weights.hpp"
#include "solver/observers/indexed_series.hpp"

namespace lbm::solver {
namespace {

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

class SurfaceWriter {
 public:
  SurfaceWriter(const RunView& run, const io::SurfaceOutput& output)
      : run_(run), output_(output), series_(surface_series(run.setup().bodies[output.body])) {
    series_.announce(run);
    const bool is_precise =
        run.setup().method.precision == codegen::Precision::f64 || run.problem.has_high_pressure();
    const io::NumberType type = is_precise ? io::NumberType::float64 : io::NumberType::float32;
    for (const std::string& name : output.quantities) {
      fields_.push_back({name, name == "wall_shear" ? 3 : 1, type});
      if (name == "wall_shear" && output.is_averaged)
        fields_.push_back({"mean_shear_size", 1, type});
    }
  }

  void write() {
    const SurfaceMeter& meter = run_.simulation.level(0).surfaces.value();
    if (output_.is_averaged && meter.samples() == 0) return;
    if (!mesh_) prepare_facets();
    const std::vector<double> rows = sent_to_root(own_rows(), run_.world);
    io::FieldFile content{.file = run_.files.claim(series_.files, run_.step()),
                          .step = run_.step(),
                          .time = run_.time(),
                          .fields = fields_,
                          .mesh = mesh_};
    content.mesh->file = content.file.filename().string();
    content.fields.push_back({"wetted_area", 1, fields_.front().type});
    if (output_.is_averaged) {
      const auto [first, last] = meter.sampled_steps();
      const double time_step = run_.problem.units.time;
      content.window = {meter.samples(), first, last, first * time_step, last * time_step};
    }
    io::write_surface_file(content, skin_.points, skin_.facets, on_facets(rows), run_.world);
    series_.add(run_, content);
  }

 private:
  struct KeyedPlace {
    std::array<std::int64_t, 2> key;
    MeasuredPlace place;
  };

  bool is_on_body(const RunView& level, const WallFoot& foot) const {
    return level.walls.surfaces[foot.surface].body == static_cast<int>(output_.body);
  }

  void prepare_facets() {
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
      skin_ = skin_of(run_.setup(), static_cast<int>(output_.body), spacing);
      weights_ = weigh_facets(run_.setup().domain, places, skin_);
    });
    mesh_ = {"", run_.world.max(static_cast<std::int64_t>(skin_.size())),
             run_.world.max(std::ssize(skin_.points)), run_.problem.physics.dimensions};
  }

  std::vector<double> own_rows() const {
    std::vector<double> rows;
    for (const RunView& level : run_.levels()) {
      const std::vector<double> values = level.level().read_surfaces(output_.is_averaged);
      const std::size_t width = level.level().block.spec().surface_value_count();
      for (std::size_t i = 0; i < level.walls.measured.size(); ++i) {
        if (!is_on_body(level, level.walls.measured[i])) continue;
        for (const io::Field& field : fields_)
          append_quantity(level.problem, field.name, &values[i * width], rows);
      }
    }
    return rows;
  }

  std::vector<double> on_facets(const std::vector<double>& rows) const {
    const std::size_t width = io::components_in(fields_);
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

  const RunView& run_;
  const io::SurfaceOutput& output_;
  IndexedSeries series_;
  std::vector<io::Field> fields_;
  std::optional<io::CellMesh> mesh_;

  // Only the root has these.
  Skin skin_;
  std::vector<std::size_t> order_;
  FacetWeights weights_;
};

}  // namespace

Observer surface_observer(const RunView& run, const io::SurfaceOutput& output) {
  return {Observer::Kind::file, output.schedule,
          [writer = std::make_shared<SurfaceWriter>(run, output)] { writer->write(); }};
}

}  // namespace lbm::solver
