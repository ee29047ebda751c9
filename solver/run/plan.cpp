#include "solver/run/plan.hpp"

#include <fmt/format.h>

#include <map>

#include "comm/failure.hpp"
#include "io/files/text.hpp"
#include "solver/grid/fluid_survey.hpp"
#include "solver/grid/packing.hpp"
#include "solver/levels/hierarchy.hpp"
#include "solver/tuning/lookup.hpp"
#include "solver/warnings/warnings.hpp"

namespace lbm::solver {
namespace {

std::string devices_in_words(const DeviceChoice& choice, const comm::World& world) {
  const std::string sharing =
      choice.sharers > 1 ? fmt::format(", shared by {} ranks", choice.sharers) : "";
  std::map<std::string, int> ranks_by_device;
  for (const std::string& words : world.gather(fmt::format(
           "{} ({}){}", choice.device.name, choice.device.is_gpu ? "GPU" : "CPU", sharing))) {
    ++ranks_by_device[words];
  }
  std::string text;
  for (const auto& [words, ranks] : ranks_by_device) {
    if (!text.empty()) text += "; ";
    text += ranks > choice.sharers || ranks_by_device.size() > 1
                ? fmt::format("{} ranks on {}", ranks, words)
                : words;
  }
  return text;
}

/// Whether a variant of the case fits devices like the plan's.
bool would_fit(const Plan& plan, io::Case setup, int ranks, int sharers) {
  if (!setup.refinements.empty()) {
    // Its levels are too slow to build again, and their memory is shared out evenly.
    const double precision = 1.0 * codegen::stored_bytes(setup.method.precision) /
                             codegen::stored_bytes(plan.problem.setup.method.precision);
    return 1.15 * precision * plan.footprint.device_bytes *
               plan.problem.decomposition.rank_count() / ranks <=
           1.0 * plan.choice.device.memory_bytes / sharers;
  }
  try {
    const Problem problem = make_problem(std::move(setup), ranks);
    const Device& device = plan.choice.device;
    return largest_footprint(problem, device, plan.options).device_bytes <=
           device.memory_bytes / sharers;
  } catch (const Failure&) {
    return false;
  }
}

std::optional<int> ranks_that_fit(const Plan& plan) {
  io::Case setup = plan.problem.setup;
  setup.domain.decomposition.reset();
  const double least = static_cast<double>(plan.footprint.device_bytes) *
                       plan.problem.decomposition.rank_count() / plan.choice.device.memory_bytes;
  for (double ranks = std::max(1.0, 0.8 * least); ranks < 1e6;
       ranks += std::max(1.0, ranks / 100)) {
    if (would_fit(plan, setup, static_cast<int>(ranks), 1)) return static_cast<int>(ranks);
  }
  return std::nullopt;
}

/// Cuts the grid by its fluid, unless the case gives the cut. Returns each block's counts.
std::vector<FluidCounts> cut_by_work(Problem& problem, const comm::World& world) {
  const FluidSurvey survey(problem, world);
  comm::Decomposition& cut = problem.decomposition;
  if (!problem.setup.domain.decomposition && !problem.setup.bodies.empty()) {
    const auto measure = [&](const std::vector<comm::Box>& boxes) {
      return survey.profiles(boxes);
    };
    cut = comm::bisect(cut.cells, cut.periodic, cut.rank_count(), measure).value_or(cut);
  }
  return survey.counts(cut);
}

/// The need of the rank that holds most cells, or else of that whose box is largest; and the
/// balance.
std::pair<Footprint, double> surveyed_need(const std::vector<FluidCounts>& blocks,
                                           const Problem& problem, const Device& device,
                                           EngineOptions& options) {
  const comm::Decomposition& cut = problem.decomposition;
  const auto held = [&](int rank) {
    return blocks[rank].share_of(1).of_granules(held_granule(options));
  };
  FluidCounts all;
  std::int64_t most_fluid = 0;
  int fullest = 0;
  int largest = 0;
  for (int rank = 0; rank < cut.rank_count(); ++rank) {
    all.add(blocks[rank]);
    most_fluid = std::max(most_fluid, blocks[rank].by_granule[0]);
    if (held(rank) > held(fullest)) fullest = rank;
    if (cut.block(rank).volume() > cut.block(largest).volume()) largest = rank;
  }
  options.fluid_share = all.share_of(problem.bounds().volume());
  Footprint need = footprint(problem, 0, device, options);
  need.device_bytes = 0;
  for (const int rank : {fullest, largest}) {
    EngineOptions own = options;
    own.fluid_share = blocks[rank].share_of(cut.block(rank).volume());
    need.device_bytes =
        std::max(need.device_bytes, footprint(problem, rank, device, own).device_bytes);
  }
  return {need, comm::balance_of(all.by_granule[0], most_fluid, cut.rank_count())};
}

/// The levels take turns, so the whole balance is their mean by work.
void plan_levels(Problem& problem, const comm::World& world, Plan& plan) {
  const std::vector<LevelCensus> census = add_levels(problem, plan.options, world);
  world.together([&] {
    plan.shape_source = tune_levels(problem, plan.choice.device, plan.options);
    plan.wall_level =
        std::min<int>(std::ranges::find(census, true, &LevelCensus::has_walls) - census.begin(),
                      problem.levels() - 1);
    double work = 0;
    double slowest = 0;
    for (int level = 0; level < problem.levels(); ++level) {
      const auto [need, balance] = surveyed_need(census[level].blocks, problem.at_level(level),
                                                 plan.choice.device, plan.options.at_level(level));
      plan.levels.push_back({census[level].fluid_cells, need.device_bytes, balance});
      plan.footprint = {plan.footprint.device_bytes + need.device_bytes,
                        plan.footprint.checkpoint_bytes + need.checkpoint_bytes,
                        need.bytes_per_update};
      work += std::ldexp(census[level].fluid_cells, level);
      slowest += std::ldexp(census[level].fluid_cells, level) / balance;
    }
    plan.balance = slowest > 0 ? work / slowest : 1;
  });
}

}  // namespace

Plan make_plan(Problem& problem, const Hardware& hardware, std::optional<codegen::Storage> saved,
               bool is_dry_run, const comm::World& world) {
  const DeviceChoice& choice = hardware.choice;
  const Device& device = choice.device;
  Plan plan{.problem = problem,
            .choice = choice,
            .options = {.halo = hardware.halo},
            .devices = devices_in_words(choice, world),
            .gpus_shared = world.any(device.is_gpu && choice.sharers > 1),
            .sleeping_ranks = hardware.sleeping_ranks};
  const bool all_on_gpus = !world.any(!device.is_gpu);
  world.together([&] {
    const io::Method& method = problem.setup.method;
    if (method.precision == codegen::Precision::f64 && !device.has_double) {
      throw InputError(
          fmt::format("{}: {} has no double precision. Use single, or another --device.",
                      problem.setup.place_of("method.precision"), device.name));
    }
    require_halo_suits(hardware.halo, device);
    plan.options.storage = saved && !method.storage ? *saved : choose_storage(problem, all_on_gpus);
    if (problem.setup.refinements.empty()) choose_layout(problem, plan.options);
  });
  if (!problem.setup.refinements.empty()) {
    plan_levels(problem, world, plan);
    return plan;
  }
  // A run on one rank need not trace its bodies twice.
  const bool surveys = plan.options.layout == codegen::LayoutKind::packed &&
                       (is_dry_run || problem.decomposition.rank_count() > 1);
  const std::vector<FluidCounts> blocks =
      surveys ? cut_by_work(problem, world) : std::vector<FluidCounts>{};
  world.together([&] {
    plan.shape_source = tune_levels(problem, device, plan.options);
    if (surveys) {
      std::tie(plan.footprint, plan.balance) = surveyed_need(blocks, problem, device, plan.options);
    } else {
      plan.footprint = largest_footprint(problem, device, plan.options);
    }
  });
  return plan;
}

std::vector<std::string> warnings_about(const Plan& plan) {
  std::vector<std::string> warnings =
      case_warnings(plan.problem, plan.wall_level, plan.footprint.checkpoint_bytes);
  if (plan.gpus_shared) {
    warnings.emplace_back(
        "several ranks share one GPU, which is slower than one rank alone. Start one rank for each "
        "GPU. The command lets the others sleep, unless it has --share-gpu or "
        "domain.decomposition.");
  }
  return warnings;
}

std::optional<std::string> memory_objection(const Plan& plan) {
  const Device& device = plan.choice.device;
  const int sharers = plan.choice.sharers;
  if (plan.footprint.device_bytes <= device.memory_bytes / sharers) return std::nullopt;
  const io::Case& setup = plan.problem.setup;
  std::string remedies;
  if (const std::optional<int> ranks = ranks_that_fit(plan)) {
    remedies +=
        fmt::format("{} rank{} with such a device each, or ", *ranks, *ranks == 1 ? "" : "s");
  }
  for (const codegen::Precision precision : {codegen::Precision::f32, codegen::Precision::f16}) {
    io::Case variant = setup;
    variant.method.precision = precision;
    if (would_fit(plan, variant, plan.problem.decomposition.rank_count(), sharers)) {
      remedies += fmt::format("method.precision: {}, or ", codegen::name_of(precision));
      break;
    }
  }
  return fmt::format(
      "{}: the case does not fit: it needs {} of memory on {}{}, which has {}. Use {}fewer cells.",
      setup.place_of(setup.refinements.empty() ? "domain.cells" : "domain.refine"),
      io::bytes_text(static_cast<double>(plan.footprint.device_bytes) * sharers), device.name,
      sharers > 1 ? fmt::format(" for the {} ranks that share it", sharers) : "",
      io::bytes_text(device.memory_bytes), remedies);
}

void require_memory(const Plan& plan, const comm::World& world) {
  world.together([&] {
    if (const auto objection = memory_objection(plan)) throw InputError(*objection);
  });
}

void require_memory(Plan plan, const Walls& walls, const comm::World& world) {
  if (plan.options.layout == codegen::LayoutKind::dense || plan.balance) return;
  world.together([&] {
    plan.footprint =
        footprint(plan.problem, world.rank(), plan.choice.device, plan.options, &walls);
  });
  require_memory(plan, world);
}

}  // namespace lbm::solver
