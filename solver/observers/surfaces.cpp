// The HDF5 files of output.surfaces.
#include "io/fields/surface_file.hpp"
#include "solver/observers/facet_values.hpp"
#include "solver/observers/indexed_series.hpp"

namespace lbm::solver {
namespace {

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
    const std::vector<double> values = facets_->read(fields_, output_.is_averaged);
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
    io::write_surface_file(content, facets_->skin().points, facets_->skin().facets, values,
                           run_.world);
    series_.add(run_, content);
  }

 private:
  void prepare_facets() {
    const auto make_skin = [&](double spacing) {
      return skin_of(run_.setup(), static_cast<int>(output_.body), spacing);
    };
    const Skin& skin = facets_.emplace(run_, output_.body, make_skin).skin();
    mesh_ = {"", run_.world.max(static_cast<std::int64_t>(skin.size())),
             run_.world.max(std::ssize(skin.points)), run_.problem.physics.dimensions};
  }

  const RunView& run_;
  const io::SurfaceOutput& output_;
  IndexedSeries series_;
  std::vector<io::Field> fields_;
  std::optional<FacetValues> facets_;
  std::optional<io::CellMesh> mesh_;
};

}  // namespace

Observer surface_observer(const RunView& run, const io::SurfaceOutput& output) {
  return {Observer::Kind::file, output.schedule,
          [writer = std::make_shared<SurfaceWriter>(run, output)] { writer->write(); }};
}

}  // namespace lbm::solver
