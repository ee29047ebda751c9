#include "solver/near_wall/wall_model.hpp"

#include <numeric>

#include "solver/near_wall/keyed_records.hpp"
#include "solver/near_wall/model_tables.hpp"
#include "solver/near_wall/nearby_walls.hpp"

namespace lbm::solver {
namespace {

const std::string wall_memory_name = "wall_model";

/// In a cell's memory, as wall_model.cl has it.
constexpr int friction_velocity_place = 11;

Arguments joined_arguments(Arguments first, const Arguments& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

}  // namespace

cl::Buffer sampled_indices(const Block& block, const Problem& problem, const comm::Relay& relay) {
  std::vector<std::int64_t> indices;
  for (const std::int64_t key : relay.made())
    indices.push_back(block.index_of(problem.bounds().cell_at(key)));
  return block.context.upload(block.program.index_bytes(indices));
}

WallModel::WallModel(const Block& block, const Problem& problem, const Walls& walls,
                     const WallModelPlan& plan, const LinkTables& link_tables,
                     const FlagTables& flags, const Arguments& links)
    : block_(block),
      heights_(plan.heights),
      layer_cells_(std::ssize(plan.layer)),
      samples_(block.context, plan.samples,
               std::int64_t{block.spec().value_count()} * io::size_of(block.real())) {
  std::vector<int> surfaces;
  for (const WallFoot& foot : walls.modelled) {
    const comm::Index3 cell = walls.block.cell_at(foot.cell);
    keys_.push_back(key_of(problem, cell));
    surfaces.push_back(walls.surfaces[foot.surface].body && problem.owns(cell) ? foot.surface : -1);
  }
  const Grouping grouping = group_by(surfaces, walls.surfaces.size());
  by_body_.emplace(block, grouping.starts);
  order_ = block.context.upload(grouping.order);

  std::vector<std::uint32_t> origins;
  for (const std::int64_t key : std::span(plan.memories.made()).subspan(keys_.size()))
    origins.push_back(std::ranges::lower_bound(keys_, key) - keys_.begin());

  const WallModelTables tables =
      make_wall_model_tables(block, problem, walls, plan, link_tables, flags);
  cells_ = block.context.upload(tables.cells.bytes());
  walls_ = block.context.upload(tables.walls.bytes());
  const Arguments sampling{
      {"count", samples_.made()},
      {"cells", tables_.emplace_back(sampled_indices(block, problem, plan.samples))},
      {"samples", samples_.buffer()}};
  const Arguments exporting{
      {"count", origins.size()}, {"first", keys_.size()}, {"origins", upload(origins)}};
  const Arguments spreading{{"count", layer_cells_}, {"cells", upload(tables.layer.bytes())}};
  const Arguments starting{{"count", keys_.size()},
                           {"modelled", cells_},
                           {"walls", walls_},
                           {"taps", upload(plan.taps)},
                           {"tap_weights", upload(to_bytes(plan.tap_weights, block.real()))},
                           {"samples", samples_.buffer()},
                           *std::ranges::find(links, "factors", &Arguments::value_type::first),
                           {"factor_row", 0}};
  link_slots_ = std::ssize(tables.slot_links);
  const Arguments slots{
      {"slot_links", upload(tables.slot_links)},
      {"last_increments",
       tables_.emplace_back(block.context.allocate(2 * link_slots_ * io::size_of(block.real())))}};
  recall_ = block.kernel(
      "recall_links",
      joined_arguments(slots,
                       {{"count", link_slots_},
                        *std::ranges::find(links, "amendments", &Arguments::value_type::first),
                        *std::ranges::find(links, "increments", &Arguments::value_type::first)}));
  const Arguments modelling =
      joined_arguments(joined_arguments(joined_arguments(starting, links), slots),
                       {{"mates", upload(plan.mates)},
                        {"flow_links", upload(tables.flow_links.bytes())},
                        {"cells_behind", upload(block.program.index_bytes(tables.cells_behind))},
                        {"is_recalled", true},
                        {"scalar_links", upload(tables.scalar_links.bytes())}});
  for (int state = 0; state < 2; ++state) {
    memories_.emplace_back(block.context, plan.memories,
                           std::int64_t{record_size()} * io::size_of(block.real()));
  }
  for (int state = 0; state < 2; ++state) {
    const cl::Buffer& memory = memories_[state].buffer();
    const auto make = [&](const char* name, const Arguments& shared, const Arguments& own) {
      return block.kernel(name, joined_arguments(shared, own), state);
    };
    sample_[state] = make("sample_cells", sampling, {});
    start_[state] = make("start_wall_model", starting, {{"next_memory", memory}});
    export_[state] = make("export_wall_memory", exporting, {{"memory", memory}});
    spread_[state] = make("spread_wall_viscosity", spreading, {{"memory", memory}});
    model_[state] = make("model_walls", modelling,
                         {{"memory", memory}, {"next_memory", memories_[1 - state].buffer()}});
  }
}

void WallModel::start(const comm::World& world, const io::Snapshot* same_run) {
  std::optional<std::vector<double>> saved;
  if (keys_.empty()) saved.emplace();
  world.together([&] {
    if (same_run != nullptr && !saved)
      saved = saved_records(wall_memory_name, keys_, record_size(), *same_run);
  });
  has_memory_ = !world.any(!saved);
  is_spread_ = false;
  if (saved) block_.context.write(present().buffer(), to_bytes(*saved, block_.real()));
}

void WallModel::apply(const comm::World& world, std::int64_t factor_row, bool is_last,
                      PhaseClock& clock) {
  const int state = block_.present();
  const auto run = [&](const Kernel& kernel, std::int64_t items) {
    if (items > 0) kernel.run(items, clock.time(&PhaseSeconds::links));
  };
  const bool samples = block_.step % codegen::WallConstants::sample_steps == 0;
  if (samples || !has_memory_) {
    run(sample_[state].set("step", block_.step), samples_.made());
    samples_.carry(world);
  }
  if (!has_memory_) run(start_[state].set("factor_row", factor_row), std::ssize(keys_));
  has_memory_ = true;
  run(export_[state], present().made() - std::ssize(keys_));
  present().carry(world);
  if (!is_spread_) run(spread_[state], layer_cells_);
  // The viscosity changes only with a new sample.
  is_spread_ = !samples;
  model_[state].set("is_recalled", is_last);
  run(model_[state].set("step", block_.step).set("factor_row", factor_row), std::ssize(keys_));
}

void WallModel::recall_links() const { recall_.run(link_slots_); }

std::vector<double> WallModel::read_memory() const {
  Bytes bytes(keys_.size() * record_size() * io::size_of(block_.real()));
  block_.context.read(present().buffer(), bytes);
  return to_numbers(bytes, block_.real());
}

void WallModel::save(const comm::World& world, io::Snapshot& snapshot) const {
  if (has_memory_)
    save_records(wall_memory_name, keys_, read_memory(), record_size(), world, snapshot);
}

std::vector<Reduced> WallModel::balances(Arguments arguments) const {
  arguments.emplace_back("order", order_);
  return by_body_->run("sum_balances", joined_arguments(arguments, state()));
}

std::vector<double> WallModel::friction_velocities() const {
  const std::vector<double> memory = read_memory();
  std::vector<double> velocities(keys_.size());
  for (std::size_t i = 0; i < keys_.size(); ++i)
    velocities[i] = memory[i * record_size() + friction_velocity_place];
  return velocities;
}

}  // namespace lbm::solver
