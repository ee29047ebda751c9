#include <memory>

#include "comm/failure.hpp"
#include "solver/bench/cases.hpp"
#include "solver/bench/commands.hpp"

namespace lbm::solver {
namespace {

/// Every option so far with every one of the values, if there are any.
template <typename Value, typename Set>
void multiply_options(std::vector<EngineOptions>& all, const std::vector<Value>& values, Set set) {
  if (values.empty()) return;
  std::vector<EngineOptions> product;
  for (const EngineOptions& options : all) {
    for (const Value value : values) set(product.emplace_back(options), value);
  }
  all = product;
}

std::vector<EngineOptions> options_to_sweep(const BenchRequest& request,
                                            const EngineOptions& tuned) {
  std::vector<EngineOptions> all{tuned};
  multiply_options(all, request.cse, [](EngineOptions& o, bool on) { o.eliminate_common = on; });
  multiply_options(all, request.cells_per_item,
                   [](EngineOptions& o, int cells) { o.shape.cells_per_item = cells; });
  if (tuned.storage == codegen::Storage::populations) {
    multiply_options(all, request.work_groups,
                     [](EngineOptions& o, int items) { o.shape.work_group = items; });
  } else {
    multiply_options(all, request.tiles, [](EngineOptions& o, auto tile) { o.shape.tile = tile; });
    multiply_options(all, request.depths, [](EngineOptions& o, int z) { o.shape.depth = z; });
  }
  return all;
}

}  // namespace

void run_sweep(const BenchRequest& request, const Testbed& testbed, BenchResults& results) {
  const DefaultSizes sizes{{32, 64, 100, 128, 250, 256, 512, 1000, 1024, 2048, 4096, 8192},
                           {16, 32, 64, 100, 128, 192, 250, 256, 384, 500, 512}};
  std::unique_ptr<Trial> trial;
  for (const Variant& variant : variants_of(request, sizes)) {
    try_or_note(results, variant.name(), [&] {
      trial = std::make_unique<Trial>([&] { return bench_case(request, variant); }, testbed,
                                      trial.get());
      for (const EngineOptions& options : options_to_sweep(request, trial->options())) {
        const std::string shape = shape_text(options.shape, std::string(name_of(options.storage)));
        try_or_note(results, variant.name() + ", " + shape, [&] {
          results.add(request.phases ? trial->measure_with_phases(options, request.sampling)
                                     : trial->measure(options, request.sampling));
        });
      }
    });
  }
}

void run_halo(const BenchRequest& request, const Testbed& testbed, BenchResults& results) {
  for (const Variant& variant : variants_of(request, saturating_size(testbed.choice.device))) {
    std::vector<std::string> axis_sets = request.halo_axes;
    if (axis_sets.empty()) {
      axis_sets = variant.dimensions() == 3 ? std::vector<std::string>{"z", "xyz"}
                                            : std::vector<std::string>{"y", "xy"};
    }
    for (const std::string& axes : axis_sets) {
      try_or_note(results, variant.name() + ", axes " + axes, [&] {
        std::array<bool, 3> periodic{};
        for (const char axis : axes) periodic.at(axis - 'x') = true;
        const auto make_case = [&] {
          if (periodic[2] && variant.dimensions() == 2) throw InputError("2D has no z axis");
          io::Case setup = cavity_case(request, variant, variant.cells(), periodic);
          for (const char axis : axes) {
            if (setup.domain.periodic.at(axis - 'x')) continue;
            throw InputError(std::string("--set domain.periodic leaves out ") + axis +
                             ", so no halo would go along it");
          }
          return setup;
        };
        const Trial trial(make_case, testbed);
        for (EngineOptions options : options_to_sweep(request, trial.options())) {
          BenchRow alone = trial.measure(options, request.sampling);
          alone.efficiency = 1;
          alone.halo_axes = "none";
          results.add(alone);

          options.exchange_with_self = periodic;
          BenchRow row = trial.measure_with_phases(options, request.sampling);
          row.efficiency = row.mlups / alone.mlups;
          row.halo_axes = axes;
          results.add(row);
        }
      });
    }
  }
}

}  // namespace lbm::solver
