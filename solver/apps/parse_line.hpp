#pragma once

#include <CLI/CLI.hpp>

#include "comm/failure.hpp"
#include "comm/world.hpp"

namespace lbm::solver {

/// False if the line only asked for help or the version, which the root has then printed.
inline bool parse_line(CLI::App& app, int argc, char** argv, const comm::World& world) {
  try {
    app.parse(argc, argv);
  } catch (const CLI::Success& answered) {
    if (world.is_root()) app.exit(answered);
    return false;
  } catch (const CLI::ParseError& error) {
    throw SharedFailure(std::string(error.what()) + ". See " + app.get_name() + " --help.",
                        ExitStatus::bad_input);
  }
  return true;
}

}  // namespace lbm::solver
