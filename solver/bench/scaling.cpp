#include <fmt/format.h>

#include <algorithm>
#include <chrono>
#include <exception>
#include <map>
#include <thread>

#include "comm/failure.hpp"
#include "solver/bench/cases.hpp"
#include "solver/bench/commands.hpp"
#include "solver/bench/prediction.hpp"

namespace lbm::solver {
namespace {

/// The first ranks of a world, at work while the others sleep.
class FirstRanks {
 public:
  FirstRanks(const comm::World& world, int count) : world_(world) {
    MPI_Comm_split(world.communicator(), world.rank() < count ? 0 : MPI_UNDEFINED, world.rank(),
                   &communicator_);
  }
  ~FirstRanks() {
    if (communicator_ != MPI_COMM_NULL) MPI_Comm_free(&communicator_);
  }
  FirstRanks(const FirstRanks&) = delete;
  FirstRanks& operator=(const FirstRanks&) = delete;

  /// If `work` throws a SharedFailure, all the world's ranks do.
  void run(const Device& device, const std::function<void(const Testbed&)>& work) {
    std::exception_ptr failure;
    if (communicator_ != MPI_COMM_NULL) {
      try {
        if (!testbed_) testbed_ = make_testbed(device, comm::World(communicator_));
        work(*testbed_);
      } catch (const SharedFailure&) {
        failure = std::current_exception();
      }
    }
    // A rank that spun in a barrier would take a core from those that are being timed.
    MPI_Request arrival = MPI_REQUEST_NULL;
    MPI_Ibarrier(world_.communicator(), &arrival);
    for (int done = 0; MPI_Test(&arrival, &done, MPI_STATUS_IGNORE), done == 0;) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    world_.together([&] {
      if (failure) std::rethrow_exception(failure);
    });
  }

 private:
  comm::World world_;
  MPI_Comm communicator_ = MPI_COMM_NULL;
  std::optional<Testbed> testbed_;
};

std::vector<int> measured_rank_counts(const BenchRequest& request, int available) {
  if (!request.ranks.empty()) return request.ranks;
  std::vector<int> counts;
  for (int ranks = 1; ranks < available; ranks *= 2) counts.push_back(ranks);
  counts.push_back(available);
  return counts;
}

/// For weak scaling the domain grows, so that each rank has a block of the case's size.
io::Case case_for_ranks(const BenchRequest& request, const Variant& variant, int ranks) {
  io::Case setup = bench_case(request, variant);
  io::Domain& domain = setup.domain;
  domain.decomposition.reset();
  if (!request.weak) return setup;
  const std::array<int, 3> layout = weak_layout(ranks, domain.dimensions);
  for (int axis = 0; axis < 3; ++axis) {
    domain.cells[axis] *= layout[axis];
    domain.size[axis] *= layout[axis];
  }
  domain.decomposition = layout;
  return setup;
}

/// Times the largest block of each cut on one device, with its halos sent to itself.
class Predictor {
 public:
  Predictor(const BenchRequest& request, const Variant& variant)
      : request_(request), variant_(variant) {}

  BenchRow predict(int ranks, const Testbed& one_device) {
    comm::Decomposition cut;
    one_device.world.together([&] {
      cut = make_problem(case_for_ranks(request_, variant_, ranks), ranks).decomposition;
    });
    const Block block{cut.block(0).extent(),
                      {cut.ranks[0] > 1, cut.ranks[1] > 1, cut.ranks[2] > 1}};
    if (!timed_.contains(block)) timed_.emplace(block, time_block(block, one_device));

    auto [row, traffic] = timed_.at(block);
    row.step_seconds = predicted_step_seconds(row.step_seconds, row.phases.value(), traffic,
                                              request_.network, ranks);
    row.mlups = 1e-6 * static_cast<double>(comm::product(cut.cells)) / row.step_seconds;
    row.cells = cut.cells;
    row.decomposition = cut.ranks;
    row.ranks = row.nodes = ranks;
    row.copy_gb_per_s *= ranks;
    row.samples.clear();
    row.predicted = true;
    return row;
  }

 private:
  using Block = std::pair<comm::Index3, std::array<bool, 3>>;  ///< Its extent and its cut axes.

  std::pair<BenchRow, HaloTraffic> time_block(const Block& block, const Testbed& one_device) const {
    const Trial trial([&] { return cavity_case(request_, variant_, block.first, block.second); },
                      one_device);
    EngineOptions options = trial.options();
    options.exchange_with_self = block.second;
    BenchRow row = trial.measure(options, request_.sampling);
    row.phases = trial.measure_phases(options, request_.sampling);
    return {row, halo_traffic(trial.problem(), options.storage)};
  }

  const BenchRequest& request_;
  const Variant& variant_;
  std::map<Block, std::pair<BenchRow, HaloTraffic>> timed_;
};

void scale_variant(const BenchRequest& request, const Variant& variant, const Testbed& all,
                   BenchResults& results) {
  // Rank 0 takes part in every measurement, and only its rows count.
  std::optional<double> baseline;
  const auto add_row = [&](int ranks, FirstRanks& workers, const auto& make_row) {
    try_or_note(results, fmt::format("{} on {} ranks", variant.name(), ranks), [&] {
      BenchRow row;
      workers.run(all.choice.device, [&](const Testbed& testbed) { row = make_row(testbed); });
      if (variant.size > 0) row.size = variant.size;
      if (!baseline) baseline = row.mlups / ranks;
      row.efficiency = row.mlups / ranks / *baseline;
      results.add(row);
    });
  };

  const std::vector<int> measured = measured_rank_counts(request, all.world.size());
  for (const int ranks : measured) {
    FirstRanks workers(all.world, ranks);
    add_row(ranks, workers, [&](const Testbed& testbed) {
      const Trial trial([&] { return case_for_ranks(request, variant, ranks); }, testbed);
      BenchRow row = trial.measure(trial.options(), request.sampling);
      row.phases = trial.measure_phases(trial.options(), request.sampling);
      return row;
    });
  }

  std::vector<int> beyond = request.predicted_ranks;
  std::erase_if(beyond, [&](int ranks) { return ranks <= std::max(1, measured.back()); });
  if (beyond.empty()) return;
  if (!request.case_file.empty()) {
    results.note("No prediction is made for a case file, whose blocks differ from each other.");
    return;
  }
  results.note(fmt::format(
      "The next rows are predicted, not measured: from one block on one device, and a network of "
      "{} GB/s and {} us for each device.",
      request.network.gb_per_s, request.network.latency_us));
  Predictor predictor(request, variant);
  FirstRanks root(all.world, 1);
  for (const int ranks : beyond) {
    add_row(ranks, root, [&](const Testbed& testbed) { return predictor.predict(ranks, testbed); });
  }
}

}  // namespace

void run_scaling(const BenchRequest& request, const Testbed& testbed, BenchResults& results) {
  if (testbed.world.any(testbed.choice.sharers > 1 && testbed.choice.device.is_gpu)) {
    results.note("Ranks share a GPU, so more of them bring no more hardware.");
  }
  for (const Variant& variant : variants_of(request, saturating_size(testbed.choice.device))) {
    scale_variant(request, variant, testbed, results);
  }
}

}  // namespace lbm::solver
