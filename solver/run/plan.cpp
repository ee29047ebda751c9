#include "solver/run/plan.hpp"

#include <fmt/format.h>

#include <map>

#include "comm/failure.hpp"
#include "io/files/text.hpp"
#include "solver/grid/packing.hpp"
#include "solver/tuning/lookup.hpp"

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

}  // namespace

Plan make_plan(const Problem& problem, const Hardware& hardware,
               std::optional<codegen::Storage> saved, const comm::World& world) {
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
    choose_layout(problem, plan.options);
    const TunedShape tuned =
        tuned_shape(problem, device, plan.options.storage, plan.options.layout);
    plan.options.shape = tuned.shape;
    plan.shape_source = tuned.source;
    plan.footprint = largest_footprint(problem, device, plan.options);
  });
  return plan;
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
      setup.place_of("domain.cells"),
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
  if (plan.options.layout == codegen::LayoutKind::dense) return;
  world.together([&] {
    plan.footprint =
        footprint(plan.problem, world.rank(), plan.choice.device, plan.options, &walls);
  });
  require_memory(plan, world);
}

}  // namespace lbm::solver
