#include "comm/working_ranks.hpp"
#include "io/case/reader/read_case.hpp"
#include "solver/run/agreement.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/guard.hpp"

namespace lbm::solver {
namespace {

/// A cluster's login node may lack the device that the job will have.
DeviceChoice device_to_plan_for(const Request& request, const comm::World& world) {
  DeviceChoice choice;
  try {
    choice = choose_device(request.device, world);
  } catch (const SharedFailure& failure) {
    if (failure.status() == ExitStatus::bad_input || request.device == "cpu") throw;
    choice.device = {.name = "an assumed device, since none was found",
                     .is_gpu = true,
                     .has_double = true,
                     .shares_memory = true,
                     .compute_units = 128,
                     .memory_bytes = std::int64_t{80} << 30,
                     .largest_buffer_bytes = std::int64_t{20} << 30,
                     .local_memory_bytes = 48 << 10,
                     .largest_work_group = 1024};
  }
  return request.ranks ? DeviceChoice{choice.device} : choice;
}

ExitStatus work_on(const Request& request, io::Case setup, const Hardware& hardware,
                   Summary& summary, const comm::World& world) {
  Problem problem = shared_problem(std::move(setup), request.ranks.value_or(world.size()), world);
  return request.only_inspects()
             ? inspect_case(request, std::move(problem), hardware, world)
             : solve_case(request, std::move(problem), hardware, summary, world);
}

}  // namespace

io::Case requested_case(const Request& request, const comm::World& world) {
  require_same_options(request, world);
  io::Case setup;
  world.together(
      [&] { setup = io::read_case(request.case_file, request.overrides, request.extras); });
  if (!request.output.empty()) setup.output.directory = request.output;
  return setup;
}

Problem shared_problem(io::Case setup, int ranks, const comm::World& world) {
  std::optional<Problem> problem;
  world.together([&] { problem = make_problem(std::move(setup), ranks); });
  require_same_input(problem->setup, world);
  return std::move(*problem);
}

ExitStatus follow_request(const Request& request, Summary& summary, const comm::World& world) {
  io::Case setup = requested_case(request, world);
  const bool needs_device = !request.only_inspects() || request.verify;
  Hardware hardware{
      needs_device ? choose_device(request.device, world) : device_to_plan_for(request, world),
      halo_named(request.halo), 0, request.take_signal};

  // Ranks that share a GPU take turns on it, at a great loss, to give the bits that one gives
  // alone.
  const Device device = hardware.choice.device;
  const bool all_work = world.any(request.share_gpu || setup.domain.decomposition.has_value());
  const bool sleeps = !all_work && device.is_gpu && !hardware.choice.is_first_sharer;
  hardware.sleeping_ranks = static_cast<int>(world.sum(sleeps ? 1 : 0));
  if (hardware.sleeping_ranks == 0)
    return work_on(request, std::move(setup), hardware, summary, world);

  comm::WorkingRanks ranks(world, !sleeps);
  hardware.take_signal = [&] { return std::max(request.take_signal(), ranks.take_notice()); };
  ExitStatus status = ExitStatus::finished;
  std::string failure;
  if (const std::optional<comm::World>& workers = ranks.world()) {
    share_cores(workers->node_size());
    hardware.choice = with_sharers(device, *workers);
    try {
      fail_together(
          *workers,
          [&] { status = work_on(request, std::move(setup), hardware, summary, *workers); },
          [&](const std::string& message) { record_failure(summary, message); });
    } catch (const SharedFailure& shared) {
      failure = shared.what();
      status = shared.status();
    }
  }
  ranks.sleep_until_all_arrive(request.take_signal);
  status = static_cast<ExitStatus>(world.max(static_cast<std::int64_t>(status)));
  world.broadcast(failure);
  if (!failure.empty()) throw SharedFailure(failure, status);
  return status;
}

}  // namespace lbm::solver
