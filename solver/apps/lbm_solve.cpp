#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "comm/launch.hpp"
#include "io/files/text.hpp"
#include "io/hdf5/parallel_file.hpp"
#include "solver/apps/parse_line.hpp"
#include "solver/apps/permeability_options.hpp"
#include "solver/device/device.hpp"
#include "solver/run/commands.hpp"
#include "solver/run/guard.hpp"
#include "solver/run/signals.hpp"

namespace lbm::solver {
namespace {

void add_options(CLI::App& app, Request& request) {
  add_path(app, "case", request.case_file, "CASE.yaml", "The case to run");
  add_run_options(app, request);
  add_path(
      app, "--restart-from", request.restart_from, "FILE",
      "Begin a new run from a checkpoint's state and step; with --restart, only the first time")
      ->excludes("--overwrite");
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

/// A case file may have the command's name, but never its --voxel.
bool asks_for_permeability(std::span<char*> words) {
  if (words.size() < 2 || std::string_view(words[1]) != "permeability") return false;
  std::error_code ignored;
  return !std::filesystem::is_regular_file(words[1], ignored) ||
         std::ranges::any_of(words,
                             [](std::string_view word) { return word.starts_with("--voxel"); });
}

ExitStatus follow_permeability_line(int argc, char** argv, Summary& summary,
                                    const comm::World& world) {
  CLI::App app("Finds the permeability of a voxel image along each axis.",
               "lbm-solve permeability");
  PermeabilityRequest request;
  add_permeability_options(app, request);
  if (!parse_line(app, argc, argv, world)) return ExitStatus::finished;
  if (request.run.output.empty()) {
    // The same for a folder with or without its last slash.
    const auto image = (absolute(request.image.file) / "").lexically_normal().parent_path();
    request.run.output = "output" / image.stem();
  }
  return find_permeability(request, summary, world);
}

ExitStatus follow_command_line(int argc, char** argv, Summary& summary, const comm::World& world) {
  comm::require_joined_ranks(world);
  if (asks_for_permeability(std::span(argv, argc))) {
    return follow_permeability_line(argc - 1, argv + 1, summary, world);
  }
  CLI::App app(
      "Solves a flow with the lattice Boltzmann method. Start it with mpirun or srun to use "
      "several devices. For a scan's permeability, see lbm-solve permeability --help.",
      "lbm-solve");
  app.set_version_flag("--version", "lbm-solve " LBM_VERSION, "Print the version");
  Request request;
  add_options(app, request);
  bool list = false;
  app.add_flag("--list-devices", list, "List the OpenCL devices");
  app.callback([&] {
    if (request.case_file.empty() && !list) throw CLI::RequiredError("A case file");
  });
  if (!parse_line(app, argc, argv, world)) return ExitStatus::finished;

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
