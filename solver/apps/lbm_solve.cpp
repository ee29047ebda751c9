#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "comm/launch.hpp"
#include "io/files/text.hpp"
#include "io/hdf5/parallel_file.hpp"
#include "solver/apps/halo_option.hpp"
#include "solver/device/device.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/guard.hpp"
#include "solver/run/signals.hpp"

namespace lbm::solver {
namespace {

void add_options(CLI::App& app, Request& request) {
  const auto path = [&](const char* name, std::filesystem::path& target, const char* kind,
                        const char* help) {
    return app
        .add_option_function<std::string>(
            name, [&target](const std::string& text) { target = text; }, help)
        ->type_name(kind)
        ->check([](const std::string& text) { return text.empty() ? "the path is empty" : ""; });
  };
  path("case", request.case_file, "CASE.yaml", "The case to run");
  app.add_option("--set", request.overrides, "Change a key of the case; may be repeated")
      ->type_name("KEY.PATH=YAML")
      ->allow_extra_args(false);
  path("--output", request.output, "DIR", "The output folder (output/<the case file's stem>)");
  CLI::Option* overwrite =
      app.add_flag("--overwrite", request.overwrite,
                   "Delete an earlier run's files instead of moving them to previous-N");
  app.add_flag("--restart", request.restart,
               "Go on from the newest sound checkpoint, or begin if there is none")
      ->excludes(overwrite);
  path("--restart-from", request.restart_from, "FILE",
       "Begin a new run from a checkpoint's state and step; with --restart, only the first time")
      ->excludes(overwrite);
  app.add_option("--device", request.device, "The OpenCL device (a GPU if there is one)")
      ->type_name("gpu|cpu|INDEX");
  add_halo_option(app, request.halo);
  app.add_flag("--share-gpu", request.share_gpu,
               "Let every rank work, even where they outnumber the GPUs");
  CLI::Option* dry_run = app.add_flag("--dry-run", request.dry_run,
                                      "Check the case, show what it needs and draw its bodies");
  CLI::Option* ranks = app.add_option_function<int>(
                              "--ranks", [&](int count) { request.ranks = count; },
                              "Plan the dry run for this many ranks")
                           ->type_name("N")
                           ->check(CLI::Range(1, 1 << 24).description(""))
                           ->needs(dry_run);
  app.add_flag("--emit-kernel", request.emit_kernel, "Print the generated OpenCL C");
  app.add_flag("--verify", request.verify,
               "Compare the first 100 steps with a plain solver on the host")
      ->excludes(ranks);
  app.add_flag("--quiet", request.quiet, "Print only warnings and errors");
}

void print_devices() {
  const std::vector<Device> devices = list_devices();
  // With no device, this throws the complaint that has the remedy.
  pick_device(devices, "", 0);
  for (const Device& device : devices) {
    fmt::print("{}: {} ({}, {}, {}{})\n", device.index, device.name, device.is_gpu ? "gpu" : "cpu",
               io::bytes_text(device.memory_bytes), device.platform,
               device.has_double ? "" : ", no double precision");
  }
}

ExitStatus follow_command_line(int argc, char** argv, Summary& summary, const comm::World& world) {
  comm::require_joined_ranks(world);
  CLI::App app(
      "Solves a flow with the lattice Boltzmann method. Start it with mpirun or srun to use "
      "several devices.",
      "lbm-solve");
  app.footer(
      "Exit status: 0 finished, 1 failed, 2 bad input, 3 diverged, 75 stopped with a checkpoint.");
  app.set_version_flag("--version", "lbm-solve " LBM_VERSION, "Print the version");
  Request request;
  add_options(app, request);
  bool list = false;
  app.add_flag("--list-devices", list, "List the OpenCL devices");
  try {
    app.parse(argc, argv);
    if (request.case_file.empty() && !list) throw CLI::RequiredError("A case file");
  } catch (const CLI::Success& answered) {
    if (world.is_root()) app.exit(answered);
    return ExitStatus::finished;
  } catch (const CLI::ParseError& error) {
    throw SharedFailure(fmt::format("{}. See lbm-solve --help.", error.what()),
                        ExitStatus::bad_input);
  }

  if (list) {
    world.together([&] {
      if (world.is_root()) print_devices();
    });
    return ExitStatus::finished;
  }
  if (request.only_inspects()) release_stop_signals();
  return follow_request(request, summary, world);
}

}  // namespace
}  // namespace lbm::solver

int main(int argc, char** argv) {
  using namespace lbm::solver;
  hold_stop_signals();
  Summary summary;
  prepare_environment();
  lbm::io::prepare_parallel_files();
  const lbm::comm::Session session;
  const lbm::comm::World world;
  return run_guarded(
      world, [&] { return follow_command_line(argc, argv, summary, world); },
      [&](const std::string& message) { record_failure(summary, message); });
}
