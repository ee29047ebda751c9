#include "solver/observers/quantities.hpp"

#include <map>

#include "codegen/quantity.hpp"

namespace lbm::solver {

int components_of(const std::string& quantity) {
  return quantity == "velocity" || quantity == "vorticity" ? 3 : 1;
}

io::Field field_of(const Problem& problem, const std::string& name, int components) {
  if (name == "solid") return {name};
  // Single precision would lose a pressure's differences beside a high level.
  const bool is_precise =
      problem.setup.method.precision == codegen::Precision::f64 ||
      (problem.has_high_pressure() && (name == "pressure" || name == "mean_pressure"));
  return {name, components, is_precise ? io::NumberType::float64 : io::NumberType::float32};
}

std::vector<Quantity> quantities_of(const RunView& run, const std::vector<io::Field>& fields) {
  using codegen::Derived;
  const int width = run.level().values_per_cell();
  std::map<std::string, int> starts{{"pressure", CellValue::density_excess},
                                    {"velocity", CellValue::velocity},
                                    {"ux", CellValue::velocity},
                                    {"uy", CellValue::velocity + 1},
                                    {"uz", CellValue::velocity + 2},
                                    {"speed", width + Derived::speed},
                                    {"q_criterion", width + Derived::q_criterion},
                                    {"vorticity", width + Derived::vorticity}};
  for (int value = CellValue::scalars; value < width; ++value) {
    starts[run.setup().scalars.at(value - CellValue::scalars).name] = value;
  }
  std::vector<Quantity> quantities;
  quantities.reserve(fields.size());
  for (const io::Field& field : fields) {
    quantities.push_back({field.type ? starts.at(field.name) : width + Derived::is_solid,
                          field.components, field.value_bytes()});
  }
  return quantities;
}

double offset_of_quantity(const RunView& run, const std::string& name) {
  const Quantity quantity = quantities_of(run, {{name, 1, io::NumberType::float32}}).front();
  return run.level().quantities.offset_of(quantity.first, run.level().block.pressure_lift);
}

QuantityReader::QuantityReader(const RunView& run, const std::vector<io::Field>& fields,
                               const comm::SampleGrid& grid, bool with_offsets)
    : run_(run), grid_(grid), quantities_(quantities_of(run, fields)) {
  for (Quantity& quantity : quantities_) quantity.has_offset = with_offsets;
  const auto needs_gradient = [](const io::Field& field) {
    return field.name == "q_criterion" || field.name == "vorticity";
  };
  if (std::ranges::any_of(fields, needs_gradient)) outside_.emplace(run_, grid.region);
}

LookOutside QuantityReader::look_outside() const {
  if (!outside_) return {};
  return std::bind_front(&OutsideVelocity::beyond, &*outside_);
}

QuantityBytes QuantityReader::read(const comm::Box& points) const {
  return run_.level().read_quantities(quantities_, grid_, points, look_outside());
}

StagedQuantities QuantityReader::stage(const comm::Box& points) const {
  return run_.level().quantities.stage(quantities_, grid_, points, look_outside());
}

}  // namespace lbm::solver
