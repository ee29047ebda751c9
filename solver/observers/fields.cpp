// The HDF5 files for ParaView: the present fields, and their running averages.
#include <memory>

#include "codegen/quantity.hpp"
#include "io/fields/field_file.hpp"
#include "io/fields/xdmf.hpp"
#include "solver/observers/average_window.hpp"
#include "solver/observers/observer.hpp"
#include "solver/observers/quantities.hpp"

namespace lbm::solver {
namespace {

const io::FileSeries field_series{"fields", "fields", ".h5"};
const std::string field_index_name = "fields/fields.xmf";

/// `fields` lack their type, and the flag for solids that ends every file.
io::FieldFile field_content(const RunView& run, const std::filesystem::path& file,
                            const comm::SampleGrid& grid, std::vector<io::Field> fields) {
  const io::Domain& domain = run.setup().domain;
  const bool precise = run.setup().method.precision == codegen::Precision::f64;
  for (io::Field& field : fields) {
    // Single precision would lose a pressure's differences beside a high level.
    const bool is_lifted = run.problem.units.pressure_level != 0 &&
                           (field.name == "pressure" || field.name == "mean_pressure");
    field.type = precise || is_lifted ? io::NumberType::float64 : io::NumberType::float32;
  }
  fields.push_back({"solid"});
  io::FieldFile content{.file = file,
                        .step = run.step(),
                        .time = run.time(),
                        .points = grid.points().extent(),
                        .origin = domain.centre_of(grid.region.low),
                        .fields = std::move(fields)};
  for (int axis = 0; axis < 3; ++axis) content.spacing[axis] = domain.spacing * grid.stride[axis];
  return content;
}

std::vector<io::FieldFile> field_files_before(const RunView& run, std::int64_t end) {
  std::vector<io::FieldFile> series;
  for (const std::int64_t step : field_series.steps_in(run.files.folder())) {
    if (step >= end) break;
    const auto content = io::describe_field_file(run.files.folder() / field_series.name_at(step));
    if (content) series.push_back(*content);
  }
  return series;
}

}  // namespace

Observer field_observer(const RunView& run, const io::FieldsOutput& output) {
  run.files.announce(field_series);
  const std::filesystem::path index = run.files.announce(field_index_name);
  std::vector<io::Field> fields;
  for (const std::string& quantity : output.quantities) {
    fields.push_back({quantity, components_of(quantity)});
  }
  return {Observer::Kind::file, output.schedule,
          [&run, &output, index, fields, series = std::shared_ptr<io::GrowingXdmf>()]() mutable {
            const io::FieldFile content =
                field_content(run, run.files.claim(field_series, run.step()), output.grid, fields);
            const QuantityReader reader(run, content.fields, output.grid);
            io::write_field_file(
                content, output.grid.points_in(run.walls.block),
                [&](const comm::Box& points) { return reader.read(points); }, run.world);
            run.files.on_root([&] {
              if (!series) {
                series =
                    std::make_shared<io::GrowingXdmf>(index, field_files_before(run, run.step()));
              }
              series->add(content);
            });
          }};
}

void mend_field_index(const RunView& run) {
  run.files.on_root([&] {
    if (!run.files.has_written(field_index_name)) return;
    io::write_xdmf(run.files.folder() / field_index_name, field_files_before(run, run.step() + 1));
  });
}

Observer average_sampler(const RunView& run, const io::AveragesOutput& output) {
  return {Observer::Kind::sampler, output.sample, [&run] {
            if (averages_have_started(run.problem, run.step())) run.simulation.sample_averages();
          }};
}

Observer average_observer(const RunView& run, const io::AveragesOutput& output) {
  const std::filesystem::path file = run.files.announce("averages.h5");
  const std::filesystem::path index = run.files.announce("averages.xmf");
  std::vector<io::Field> fields;
  std::vector<int> starts;
  const auto add = [&](const std::string& name, int first, int components) {
    fields.push_back({name, components});
    starts.push_back(first);
  };
  const int width = run.simulation.values_per_cell();
  if (run.setup().fluid) add("mean_pressure", CellValue::density_excess, 1);
  if (run.setup().fluid) add("mean_velocity", CellValue::velocity, 3);
  for (int value = CellValue::scalars; value < width; ++value) {
    add("mean_" + run.setup().scalars[value - CellValue::scalars].name, value, 1);
  }
  if (run.setup().fluid) add("reynolds_stress", width + codegen::Derived::stress, 6);
  starts.push_back(width + codegen::Derived::is_solid);
  return {
      Observer::Kind::file, output.write, [&run, &output, file, index, fields, starts] {
        if (run.simulation.average_samples() == 0) return;
        io::FieldFile content = field_content(run, file, output.grid, fields);
        std::vector<Quantity> quantities;
        for (const io::Field& field : content.fields) {
          quantities.push_back({starts[quantities.size()], field.components, field.value_bytes()});
        }
        const auto [first, last] = run.simulation.average_steps();
        const double time_step = run.problem.units.time;
        content.window = {run.simulation.average_samples(), first, last, first * time_step,
                          last * time_step};
        io::write_field_file(
            content, output.grid.points_in(run.walls.block),
            [&](const comm::Box& points) {
              return run.simulation.read_averages(quantities, points);
            },
            run.world);
        run.files.on_root([&] { io::write_xdmf(index, {content}); });
      }};
}

}  // namespace lbm::solver
