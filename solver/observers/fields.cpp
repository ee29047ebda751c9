// The HDF5 files for ParaView: the present fields, and their running averages.
#include <memory>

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
                            const SampleGrid& grid, std::vector<io::Field> fields) {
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

std::vector<double> average_records(const RunView& run, const comm::Box& box) {
  const int width = run.simulation.values_per_cell();
  const int record_width = width + 6;
  const double stress_unit = run.problem.units.velocity() * run.problem.units.velocity();
  const int first = run.setup().fluid ? 0 : CellValue::scalars;
  const int count = run.setup().fluid ? record_width : width - first;
  std::vector<double> means = run.simulation.read_averages(box);
  std::vector<double> records;
  comm::for_each_cell(box, [&](const comm::Index3& cell) {
    const auto values = std::span(means).subspan(box.index_of(cell) * record_width, record_width);
    const bool solid = run.walls.is_solid(cell);
    to_case_units(run.problem, values);
    for (double& stress : values.subspan(width)) stress *= stress_unit;
    for (const double value : values.subspan(first, count)) records.push_back(solid ? 0 : value);
    records.push_back(solid ? 1 : 0);
  });
  return records;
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
            const SampleGrid grid{output.region, output.stride};
            const io::FieldFile content =
                field_content(run, run.files.claim(field_series, run.step()), grid, fields);
            QuantityReader reader(run, output.quantities, grid);
            io::write_field_file(
                content, grid.points_in(run.walls.block), reader.piece(),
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
  if (run.setup().fluid) fields = {{"mean_pressure"}, {"mean_velocity", 3}};
  for (const io::Scalar& scalar : run.setup().scalars) fields.push_back({"mean_" + scalar.name});
  if (run.setup().fluid) fields.push_back({"reynolds_stress", 6});
  return {
      Observer::Kind::file, output.write, [&run, file, index, fields] {
        if (run.simulation.average_samples() == 0) return;
        io::FieldFile content = field_content(run, file, {{{}, run.setup().domain.cells}}, fields);
        const auto [first, last] = run.simulation.average_steps();
        const double time_step = run.problem.units.time;
        content.window = {run.simulation.average_samples(), first, last, first * time_step,
                          last * time_step};
        io::write_field_file(
            content, run.walls.block, 1 << 18,
            [&](const comm::Box& box) { return average_records(run, box); }, run.world);
        run.files.on_root([&] { io::write_xdmf(index, {content}); });
      }};
}

}  // namespace lbm::solver
