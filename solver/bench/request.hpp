#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "solver/bench/timing.hpp"

namespace lbm::solver {

/// The machine that predictions assume. Rates are for each device.
struct Network {
  double gb_per_s = 25;
  double latency_us = 5;
  int gpus_per_node = 4;
  double link_gb_per_s = 50;  ///< Within a node.
};

/// What lbm-bench was asked for. An empty list leaves the choice to the case or to the tuning.
struct BenchRequest {
  std::string case_file;  ///< Empty for the built-in cavity.
  std::vector<std::string> overrides;
  int scalars = 0;

  std::vector<std::string> lattices;
  std::vector<std::string> collisions;
  std::vector<std::string> precisions;
  std::vector<std::string> storages;
  std::vector<std::int64_t> sizes;

  std::vector<bool> cse{true};
  std::vector<int> cells_per_item;
  std::vector<int> work_groups;
  std::vector<std::array<int, 2>> tiles;
  std::vector<int> depths;
  Sampling sampling;

  double tuning_minutes = 2;

  bool weak = false;
  std::vector<int> ranks;
  std::vector<int> predicted_ranks;
  Network network;

  /// Each names the axes whose halos are sent, such as "z".
  std::vector<std::string> halo_axes;
  bool phases = false;

  std::string json_file;
  std::string plot_file;
};

}  // namespace lbm::solver
