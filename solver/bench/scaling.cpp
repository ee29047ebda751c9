#include <fmt/format.h>

#include <algorithm>
#include <exception>
#include <map>
#include <set>
#include <tuple>

#include "comm/failure.hpp"
#include "comm/working_ranks.hpp"
#include "solver/bench/cases.hpp"
#include "solver/bench/commands.hpp"
#include "solver/bench/prediction.hpp"
#include "solver/grid/spec.hpp"

namespace lbm::solver {
namespace {

/// The first ranks of a world, at work while the others sleep.
class FirstRanks {
 public:
  FirstRanks(const Testbed& all, int count)
      : all_(all), ranks_(all.world, all.world.rank() < count) {}

  /// If `work` throws a SharedFailure, all the world's ranks do.
  void run(const std::function<void(const Testbed&)>& work) {
    std::exception_ptr failure;
    if (ranks_.world()) {
      try {
        if (!testbed_) testbed_ = make_testbed(all_.choice.device, all_.halo, *ranks_.world());
        work(*testbed_);
      } catch (const SharedFailure&) {
        failure = std::current_exception();
      }
    }
    ranks_.sleep_until_all_arrive();
    all_.world.together([&] {
      if (failure) std::rethrow_exception(failure);
    });
  }

 private:
  const Testbed& all_;
  comm::WorkingRanks ranks_;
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
    const Network& network = request_.network;
    const Block block{cut.block(0).extent(),
                      {cut.ranks[0] > 1, cut.ranks[1] > 1, cut.ranks[2] > 1},
                      axes_leaving_nodes(cut, network.gpus_per_node)};
    if (!timed_.contains(block)) timed_.emplace(block, time_block(block, one_device));

    auto [row, plan] = timed_.at(block);
    row.step_seconds = predicted_step_seconds(
        row.step_seconds, row.phases.value(),
        halo_traffic(plan, std::get<2>(block), halo_named(row.halo.transport)), network, ranks);
    row.mlups = 1e-6 * static_cast<double>(comm::product(cut.cells)) / row.step_seconds;
    row.cells = cut.cells;
    row.decomposition = cut.ranks;
    row.ranks = ranks;
    row.nodes = (ranks - 1) / network.gpus_per_node + 1;
    row.copy_gb_per_s *= ranks;
    row.samples.clear();
    row.predicted = true;
    return row;
  }

 private:
  using Axes = std::array<bool, 3>;
  using Block =
      std::tuple<comm::Index3, Axes, Axes>;  ///< Its extent, cut axes and those that leave a node.

  std::pair<BenchRow, comm::CopyPlan> time_block(const Block& block,
                                                 const Testbed& one_device) const {
    const Trial trial(
        [&] { return cavity_case(request_, variant_, std::get<0>(block), std::get<1>(block)); },
        one_device);
    EngineOptions options = trial.options();
    std::tie(std::ignore, options.exchange_with_self, options.leaves_node) = block;
    const codegen::KernelSpec spec =
        make_spec(trial.problem(), 0, one_device.choice.device, options);
    return {trial.measure_with_phases(options, request_.sampling),
            halo_plan(trial.problem(), 0, spec)};
  }

  const BenchRequest& request_;
  const Variant& variant_;
  std::map<Block, std::pair<BenchRow, comm::CopyPlan>> timed_;
};

void scale_variant(const BenchRequest& request, const Variant& variant, const Testbed& all,
                   BenchResults& results) {
  // Rank 0 takes part in every measurement, and only its rows count.
  std::optional<double> baseline;
  const auto add_row = [&](int ranks, FirstRanks& workers, const auto& make_row) {
    try_or_note(results, fmt::format("{} on {} ranks", variant.name(), ranks), [&] {
      BenchRow row;
      workers.run([&](const Testbed& testbed) { row = make_row(testbed); });
      if (variant.size > 0) row.size = variant.size;
      if (!baseline) baseline = row.mlups / ranks;
      row.efficiency = row.mlups / ranks / *baseline;
      results.add(row);
    });
  };

  const std::vector<int> measured = measured_rank_counts(request, all.world.size());
  for (const int ranks : measured) {
    FirstRanks workers(all, ranks);
    add_row(ranks, workers, [&](const Testbed& testbed) {
      const Trial trial([&] { return case_for_ranks(request, variant, ranks); }, testbed);
      return trial.measure_with_phases(trial.options(), request.sampling);
    });
  }

  std::set<int> beyond(request.predicted_ranks.begin(), request.predicted_ranks.end());
  std::erase_if(beyond, [&](int ranks) { return ranks <= std::max(1, measured.back()); });
  if (beyond.empty()) return;
  if (!request.case_file.empty()) {
    results.note("No prediction is made for a case file, whose blocks differ from each other.");
    return;
  }
  results.note(
      fmt::format("The next rows are predicted, not measured: from one block on one device, for "
                  "nodes of {} devices "
                  "linked at {} GB/s, and a network of {} GB/s and {} us for each device.",
                  request.network.gpus_per_node, request.network.link_gb_per_s,
                  request.network.gb_per_s, request.network.latency_us));
  Predictor predictor(request, variant);
  FirstRanks root(all, 1);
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
