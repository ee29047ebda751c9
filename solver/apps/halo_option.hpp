#pragma once

#include <CLI/CLI.hpp>

#include "solver/grid/options.hpp"

namespace lbm::solver {

/// Leaves a word for halo_named.
inline void add_halo_option(CLI::App& command, std::string& word) {
  std::vector<std::string> words{"auto"};
  words.insert(words.end(), halo_names.begin(), halo_names.end());
  command
      .add_option("--halo", word,
                  "What carries halos within a node (auto: the fastest that passes its self-test)")
      ->type_name("auto|mpi|shared|device")
      ->transform(CLI::IsMember(words, CLI::ignore_case).description(""));
}

}  // namespace lbm::solver
