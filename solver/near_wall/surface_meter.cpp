#include "solver/near_wall/surface_meter.hpp"

#include "solver/boundary/wall_feet.hpp"
#include "solver/geometry/vectors.hpp"
#include "solver/near_wall/keyed_records.hpp"
#include "solver/near_wall/nearby_walls.hpp"

namespace lbm::solver {
namespace {

const std::string surface_sums_name = "surface_sums";
const std::string surface_window_name = "surface_window";

/// Besides its own velocity's part of the fitted slope, a wall that turns takes its spin from the
/// shear: the slope along the wall of the velocity across it.
io::Vector3 slope_from_wall(const Problem& problem, const Surface& surface, const WallFoot& foot,
                            double slope_weights) {
  if (!problem.physics.flow || surface.boundary.is_resting_wall()) return {};
  io::Vector3 slope = stepped({}, -slope_weights, wall_velocity_at(problem, surface, foot));
  constexpr double stride = 1e-3;
  for (int axis = 0; axis < problem.physics.dimensions; ++axis) {
    io::Vector3 along = stepped({}, -foot.normal[axis], foot.normal);
    along[axis] += 1;
    double rise = 0;
    for (const double sign : {-1, 1}) {
      const io::Vector3 point = stepped(foot.point, sign * stride * problem.units.length, along);
      for (int k = 0; k < problem.physics.dimensions; ++k)
        rise += sign * foot.normal[k] * surface.boundary.velocity[k].unchecked(point);
    }
    if (std::isfinite(rise)) slope[axis] += rise / (2 * stride * problem.units.velocity());
  }
  return slope;
}

void add_scalars_at(const Problem& problem, const Surface& surface, const WallFoot& foot,
                    codegen::Table& table) {
  for (std::size_t index = 0; index < problem.physics.scalars.size(); ++index) {
    const codegen::ScalarPhysics& held = problem.physics.scalars[index];
    const io::ScalarCondition& condition = surface.boundary.scalars[index];
    const bool is_value = condition.kind == io::ScalarCondition::Kind::value;
    const double amount = condition.amount(foot.point);
    const double unit = problem.units.velocity();
    table.add(
        {{"amount", condition.gives_value() ? (amount - held.offset) / held.scale : 0},
         {"flux", condition.gives_value() ? 0 : amount / unit / held.scale},
         {"transfer", condition.transfer(foot.point) / unit},
         {"is_value", is_value},
         {"diffuses", is_value || (surface.body &&
                                   problem.setup.bodies[*surface.body].scalars.contains(index))}});
  }
}

std::int64_t place_among_modelled(const Walls& walls, const WallFoot& foot) {
  const auto found = std::ranges::lower_bound(walls.modelled, foot.cell, {}, &WallFoot::cell);
  return walls.surfaces[foot.surface].boundary.has_wall_model ? found - walls.modelled.begin() : -1;
}

}  // namespace

SurfaceMeter::SurfaceMeter(const Block& block, const Problem& problem, const Walls& walls,
                           const SurfacePlan& plan, const LinkTables& tables, cl::Buffer factors,
                           const WallModel* model)
    : block_(block),
      model_(model),
      samples_(block.context, plan.samples,
               std::int64_t{block.spec().value_count()} * io::size_of(block.real())),
      factors_(std::move(factors)),
      cells_(sampled_indices(block, problem, plan.samples)) {
  codegen::Table feet = block.program.table("SurfaceFoot");
  codegen::Table terms = block.program.table("SurfaceTerm");
  codegen::Table scalars = block.program.table("ScalarAtWall");
  std::vector<int> surfaces;
  std::size_t term = 0;
  for (const WallFoot& foot : walls.measured) {
    const Surface& surface = walls.surfaces[foot.surface];
    double slope_weights = 0;
    for (; term < plan.ends[keys_.size()]; ++term) {
      const auto [value, slope] = plan.terms[term];
      terms.add({{"value", value}, {"slope", slope}, {"slot", plan.slots[term]}});
      slope_weights += slope;
    }
    feet.add({{"normal", foot.normal},
              {"wall_slope", slope_from_wall(problem, surface, foot, slope_weights)},
              {"area", foot.area},
              {"modelled", place_among_modelled(walls, foot)},
              {"end_term", term},
              {"factor", tables.factor_column(foot.surface)},
              {"is_fitted", problem.fits_values_at(surface.boundary)}});
    add_scalars_at(problem, surface, foot, scalars);
    keys_.push_back(key_of(problem, walls.block.cell_at(foot.cell)) * std::ssize(walls.surfaces) +
                    foot.surface);
    surfaces.push_back(foot.surface);
  }
  const Grouping grouping = group_by(surfaces, walls.surfaces.size());
  by_surface_.emplace(block, grouping.starts);
  Context& context = block.context;
  order_ = context.upload(grouping.order);
  feet_ = context.upload(feet.bytes());
  terms_ = context.upload(terms.bytes());
  scalars_ = context.upload(scalars.bytes());
  values_ = context.allocate(value_count() * io::size_of(block.real()));
  sums_ = context.allocate(value_count() * io::size_of(block_.widest()));
}

void SurfaceMeter::measure(const comm::World& world) {
  block_
      .kernel("read_cells", {{"count", samples_.made()},
                             {"low", 0},
                             {"extent", 0},
                             {"stride", 0},
                             {"listed", cells_},
                             {"values", samples_.buffer()}})
      .run(samples_.made());
  samples_.carry(world);
  Arguments arguments = model_ != nullptr ? model_->state() : Arguments{};
  arguments.insert(arguments.end(), {{"count", keys_.size()},
                                     {"feet", feet_},
                                     {"terms", terms_},
                                     {"scalars", scalars_},
                                     {"samples", samples_.buffer()},
                                     {"factors", factors_},
                                     {"values", values_}});
  block_.kernel("measure_surfaces", arguments).run(std::ssize(keys_));
}

std::vector<double> SurfaceMeter::read(const cl::Buffer& buffer, io::NumberType type) const {
  Bytes bytes(value_count() * io::size_of(type));
  block_.context.read(buffer, bytes);
  return to_numbers(bytes, type);
}

std::vector<double> SurfaceMeter::values() const {
  std::vector<double> values = read(values_, block_.real());
  for (std::size_t i = 0; i < values.size(); i += block_.spec().surface_value_count())
    values[i + SurfaceValue::density_excess] += block_.pressure_lift;
  return values;
}

std::vector<io::Vector3> SurfaceMeter::frictions(const comm::World& world) const {
  const std::vector<comm::ExactSum> sums = summed_over_ranks(
      by_surface_->run("sum_friction", {{"feet", feet_}, {"order", order_}, {"values", values_}}),
      3, world);
  std::vector<io::Vector3> forces(sums.size() / 3);
  for (std::size_t i = 0; i < sums.size(); ++i) forces[i / 3][i % 3] = sums[i].value();
  return forces;
}

void SurfaceMeter::add_to_means() {
  block_
      .kernel("add_to_surface_sums", {{"count", value_count()},
                                      {"values", values_},
                                      {"sums", sums_},
                                      {"lift", block_.pressure_lift}})
      .run(value_count());
  window_ = {window_[0] + 1, window_[0] == 0 ? block_.step : window_[1], block_.step};
}

std::vector<double> SurfaceMeter::means() const {
  std::vector<double> sums = read(sums_, block_.widest());
  for (double& sum : sums) sum /= static_cast<double>(samples());
  return sums;
}

void SurfaceMeter::start(const comm::World& world, const io::Snapshot* same_run) {
  window_ = {};
  block_.context.clear(sums_);
  if (same_run == nullptr || !same_run->numbers.contains("average_samples") ||
      !same_run->numbers.contains(surface_window_name))
    return;
  std::optional<std::vector<double>> saved = std::vector<double>();
  world.together([&] {
    if (keys_.empty()) return;
    saved = saved_records(surface_sums_name, keys_, block_.spec().surface_value_count(), *same_run);
  });
  if (world.any(!saved)) return;
  block_.context.write(sums_, to_bytes(saved.value(), block_.widest()));
  const std::vector<double>& window = same_run->numbers.at(surface_window_name);
  for (std::size_t i = 0; i < window_.size(); ++i) window_[i] = std::llround(window.at(i));
}

void SurfaceMeter::save(const comm::World& world, io::Snapshot& snapshot) const {
  if (samples() == 0) return;
  save_records(surface_sums_name, keys_, read(sums_, block_.widest()),
               block_.spec().surface_value_count(), world, snapshot);
  snapshot.numbers[surface_window_name].assign(window_.begin(), window_.end());
}

}  // namespace lbm::solver
