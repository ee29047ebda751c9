#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>

#include "comm/failure.hpp"
#include "comm/launch.hpp"
#include "io/case/reader/read_case.hpp"
#include "io/files/files.hpp"
#include "solver/apps/halo_option.hpp"
#include "solver/apps/parse_line.hpp"
#include "solver/bench/commands.hpp"
#include "solver/bench/plots.hpp"
#include "solver/run/agreement.hpp"
#include "solver/run/guard.hpp"

namespace lbm::solver {
namespace {

/// The request, and what must be converted before it goes there.
struct BenchArguments {
  BenchRequest request;
  std::string device;
  std::string halo = "auto";
  std::vector<std::string> cse{"on"};
  std::vector<std::string> tiles;
  std::string scaling;
  std::vector<std::string> predict{"8",   "16",  "32",   "64",   "128",
                                   "256", "512", "1024", "2048", "4096"};
};

template <typename Value>
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<Value>& values,
                      const std::string& help) {
  return command.add_option(name, values, help)->delimiter(',')->allow_extra_args(false);
}

template <typename Names>
void add_names(CLI::App& command, const std::string& name, std::vector<std::string>& values,
               const std::string& help, const Names& allowed) {
  const std::vector<std::string> names(allowed.begin(), allowed.end());
  add_list(command, name, values, help)->transform(CLI::IsMember(names, CLI::ignore_case));
}

/// CLI::Range alone lets NaN through.
CLI::Validator number_between(double low, double high) {
  const auto refuse_nan = [](const std::string& text) {
    return std::isnan(std::strtod(text.c_str(), nullptr)) ? "must be a number" : "";
  };
  return CLI::Validator(refuse_nan, "") & CLI::Range(low, high).description("");
}

CLI::App& add_command(CLI::App& app, const std::string& name, const std::string& help,
                      BenchArguments& arguments) {
  BenchRequest& request = arguments.request;
  CLI::App& command = *app.add_subcommand(name, help);
  add_names(command, "--lattice", request.lattices, "A list (D3Q19)",
            codegen::flow_lattice_names());
  add_names(command, "--collision", request.collisions, "A list (trt)", codegen::collision_names());
  add_names(command, "--precision", request.precisions, "A list (single)",
            codegen::precision_names);
  add_names(command, "--storage", request.storages, "A list (auto)",
            std::array{"populations", "moments", "auto"});
  add_list(command, "--size", request.sizes, "A list of cells per side")
      ->check(CLI::Range(2, 1000000));
  command.add_option("--scalars", request.scalars, "Scalars that the cavity carries (0)")
      ->check(CLI::Range(0, 100));
  command.add_option("--set", request.overrides, "Change a key of the case: KEY.PATH=YAML")
      ->allow_extra_args(false);
  command.add_option("--samples", request.sampling.samples, "Samples for each row (10; tune: 3)")
      ->check(CLI::Range(1, 10000));
  command.add_option("--seconds", request.sampling.seconds, "Seconds per sample (0.5; tune: 0.2)")
      ->check(number_between(0.001, 3600));
  command.add_option("--device", arguments.device, "gpu, cpu or an index (a GPU if there is one)");
  add_halo_option(command, arguments.halo);
  command.add_option("--json", request.json_file, "Write the results to this file");
  return command;
}

void add_case_and_plot(CLI::App& command, BenchRequest& request) {
  command.add_option("--case", request.case_file, "Time this case file in place of the cavity")
      ->excludes("--size", "--scalars");
  command.add_option("--plot", request.plot_file, "Draw the results in this SVG file");
}

void add_shape_lists(CLI::App& command, BenchArguments& arguments) {
  BenchRequest& request = arguments.request;
  add_names(command, "--cse", arguments.cse, "A list: eliminate common subexpressions (on)",
            std::array{"on", "off"});
  add_list(command, "--cells-per-item", request.cells_per_item, "A list (tuned)")
      ->check(CLI::IsMember({1, 2, 4, 8, 16}));
  add_list(command, "--work-group", request.work_groups, "A list, for populations (tuned)")
      ->check(CLI::Range(1, 65536));
  add_list(command, "--tile", arguments.tiles, "A list such as 64x8,32x4, for moments (tuned)");
  add_list(command, "--depth", request.depths, "A list, for moments (tuned)")
      ->check(CLI::Range(1, 65536));
}

void add_commands(CLI::App& app, BenchArguments& arguments) {
  BenchRequest& request = arguments.request;
  CLI::App& sweep = add_command(app, "sweep", "Time every combination of the lists", arguments);
  add_case_and_plot(sweep, request);
  add_shape_lists(sweep, arguments);
  sweep.add_flag("--phases", request.phases, "Also split each step's time into its phases");

  CLI::App& tune =
      add_command(app, "tune", "Find and save this device's fastest shapes", arguments);
  tune.add_option("--minutes", request.tuning_minutes, "The time allowed for all kernels (2)")
      ->check(number_between(0.01, 1440));
  tune.preparse_callback([&request](std::size_t) { request.sampling = {3, 0.2}; });

  CLI::App& scaling = add_command(app, "scaling", "Time more and more ranks", arguments);
  scaling.add_option("kind", arguments.scaling, "weak: --size is per rank; strong: it is in all")
      ->required()
      ->check(CLI::IsMember({"weak", "strong"}));
  add_case_and_plot(scaling, request);
  add_list(scaling, "--ranks", request.ranks, "A list of counts to measure (1, 2, 4, ... and all)")
      ->check(CLI::Range(1, 1000000));
  add_list(scaling, "--predict", arguments.predict,
           "A list of counts to predict, or none (8 to 4096)")
      ->check(
          [](std::string count) { return count == "none" ? "" : CLI::Range(2, 1000000)(count); });
  scaling.add_option("--network-gb-per-s", request.network.gb_per_s, "For each device (25)")
      ->check(number_between(0.001, 1e6));
  scaling.add_option("--network-latency-us", request.network.latency_us, "For each message (5)")
      ->check(number_between(0, 1e6));
  scaling.add_option("--gpus-per-node", request.network.gpus_per_node, "For the prediction (4)")
      ->check(CLI::Range(1, 1024));
  scaling
      .add_option("--link-gb-per-s", request.network.link_gb_per_s,
                  "From a GPU to the others of its node (50)")
      ->check(number_between(0.001, 1e6));

  CLI::App& halo = add_command(app, "halo", "Time one rank's halos sent to itself", arguments);
  add_shape_lists(halo, arguments);
  add_names(halo, "--axes", request.halo_axes, "A list of the axes exchanged (z,xyz; y,xy in 2D)",
            std::array{"x", "y", "z", "xy", "xz", "yz", "xyz"});
}

std::array<int, 2> parse_tile(const std::string& text) {
  std::array<int, 2> tile{};
  char more = 0;
  if (std::sscanf(text.c_str(), "%5dx%5d%c", tile.data(), &tile[1], &more) != 2 || tile[0] < 1 ||
      tile[1] < 1) {
    throw InputError(fmt::format("--tile: '{}' is not cells by rows, such as 64x8.", text));
  }
  return tile;
}

/// Results take a file's place whole, which must never happen to a link or a device.
std::string replaceable_file(const std::string& option, const std::string& file) {
  if (file.empty() || !std::filesystem::exists(file)) return file;
  if (std::filesystem::is_regular_file(file)) return std::filesystem::canonical(file);
  throw InputError(fmt::format("{}: {} is not a plain file. Give a file's name.", option, file));
}

BenchRequest checked_request(const std::string& command, const BenchArguments& arguments,
                             int ranks) {
  BenchRequest request = arguments.request;
  request.weak = arguments.scaling == "weak";
  request.json_file = replaceable_file("--json", request.json_file);
  request.plot_file = replaceable_file("--plot", request.plot_file);
  request.cse.clear();
  for (const std::string& word : arguments.cse) request.cse.push_back(word == "on");
  for (const std::string& tile : arguments.tiles) request.tiles.push_back(parse_tile(tile));
  for (const std::string& count : arguments.predict) {
    if (count != "none") request.predicted_ranks.push_back(std::stoi(count));
  }
  if (!request.predicted_ranks.empty() && std::ranges::count(arguments.predict, "none") > 0) {
    throw InputError("--predict: it has both none and counts. Give one or the other.");
  }
  std::sort(request.ranks.begin(), request.ranks.end());
  if (!request.ranks.empty() && request.ranks.back() > ranks) {
    throw InputError(fmt::format("--ranks: {0} is more than the {1} started. Use mpirun -n {0}.",
                                 request.ranks.back(), ranks));
  }
  if (ranks > 1 && (command == "tune" || command == "halo")) {
    throw InputError(fmt::format("{} works on one device. Start it on one rank.", command));
  }
  return request;
}

ExitStatus bench_main(int argc, char** argv, const Stopwatch& clock, const comm::World& world) {
  comm::require_joined_ranks(world);
  CLI::App app("Measures and tunes the speed of lbm-solve. Lists are comma-separated.",
               "lbm-bench");
  app.set_version_flag("--version", "lbm-bench " LBM_VERSION);
  app.require_subcommand(0, 1);
  BenchArguments arguments;
  add_commands(app, arguments);
  if (!parse_line(app, argc, argv, world)) return ExitStatus::finished;
  if (app.get_subcommands().empty()) {
    throw SharedFailure("Give a command: sweep, tune, scaling or halo. See lbm-bench --help.",
                        ExitStatus::bad_input);
  }
  const std::string command = app.get_subcommands().front()->get_name();
  BenchRequest request;
  world.together([&] { request = checked_request(command, arguments, world.size()); });
  // A fault in the file is one error, not a note for each combination.
  if (!request.case_file.empty()) {
    io::Case setup;
    world.together([&] { setup = io::read_case(request.case_file, request.overrides); });
    require_same_input(setup, world);
  }

  const Testbed testbed = make_testbed(choose_device(arguments.device, world).device,
                                       halo_named(arguments.halo), world);
  const std::string& device = testbed.choice.device.name;
  BenchResults results(command, request, device, testbed.copy_gb_per_s, world);
  if (command == "sweep") run_sweep(request, testbed, results);
  if (command == "tune") run_tune(request, testbed, clock, results);
  if (command == "scaling") run_scaling(request, testbed, results);
  if (command == "halo") run_halo(request, testbed, results);
  if (results.rows().empty() && results.failures() == 0) {
    throw SharedFailure("Nothing could be measured, for the causes above.", ExitStatus::bad_input);
  }
  world.together([&] {
    if (!world.is_root() || request.plot_file.empty()) return;
    io::replace_file(
        request.plot_file,
        io::plot_svg(command == "sweep" ? size_plot(results.rows(), device)
                                        : scaling_plot(results.rows(), device, request.weak)));
  });
  return results.failures() == 0 ? ExitStatus::finished : ExitStatus::failed;
}

}  // namespace
}  // namespace lbm::solver

int main(int argc, char** argv) {
  const lbm::Stopwatch clock;
  lbm::solver::prepare_environment();
  const lbm::comm::Session session;
  const lbm::comm::World world;
  return lbm::solver::run_guarded(
      world, [&] { return lbm::solver::bench_main(argc, argv, clock, world); });
}
