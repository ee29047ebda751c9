#pragma once

#include <CLI/CLI.hpp>

#include "solver/apps/halo_option.hpp"
#include "solver/run/request.hpp"

// What a case and a permeability share of lbm-solve's command line.
namespace lbm::solver {

inline CLI::Option* add_path(CLI::App& app, const char* name, std::filesystem::path& target,
                             const char* kind, const char* help) {
  return app
      .add_option_function<std::string>(
          name, [&target](const std::string& text) { target = text; }, help)
      ->type_name(kind)
      ->check([](const std::string& text) { return text.empty() ? "the path is empty" : ""; });
}

inline void add_run_options(CLI::App& app, Request& request) {
  app.footer(
      "Exit status: 0 finished, 1 failed, 2 bad input, 3 diverged, 75 stopped with a checkpoint.");
  app.add_option("--set", request.overrides, "Change a key of the case; may be repeated")
      ->type_name("KEY.PATH=YAML")
      ->allow_extra_args(false);
  add_path(app, "--output", request.output, "DIR", "The output folder (output/<the input's stem>)");
  CLI::Option* overwrite =
      app.add_flag("--overwrite", request.overwrite,
                   "Delete an earlier run's files instead of moving them to previous-N");
  app.add_flag("--restart", request.restart,
               "Go on from the newest sound checkpoint, or begin if there is none")
      ->excludes(overwrite);
  app.add_option("--device", request.device, "The OpenCL device (a GPU if there is one)")
      ->type_name("gpu|cpu|INDEX");
  add_halo_option(app, request.halo);
  app.add_flag("--share-gpu", request.share_gpu,
               "Let every rank work, even where they outnumber the GPUs");
  app.add_flag("--quiet", request.quiet, "Print only warnings and errors");
}

}  // namespace lbm::solver
