#include <fmt/format.h>

#include <algorithm>

#include "comm/failure.hpp"
#include "solver/bench/cases.hpp"
#include "solver/bench/commands.hpp"
#include "solver/tuning/candidates.hpp"

namespace lbm::solver {
namespace {

/// Changes one part of the shape at a time and keeps what is faster, until the time is up.
class ShapeSearch {
 public:
  ShapeSearch(const BenchRequest& request, const Variant& variant, const Testbed& testbed,
              const Stopwatch& clock, double deadline, BenchResults& results)
      : sampling_(request.sampling),
        testbed_(testbed),
        clock_(clock),
        deadline_(deadline),
        results_(results),
        timed_([&] { return bench_case(request, variant); }, testbed),
        checked_([&] { return small_case(request, variant); }, testbed),
        best_(timed_.options()) {}

  TuningEntry run() {
    const double start = clock_.seconds();
    expected_bits_ = bits_with(best_);
    BenchRow fastest = timed_.measure(best_, sampling_);
    results_.add(fastest);
    longest_try_ = clock_.seconds() - start;

    // A gain that noise could give is no gain.
    for (const ShapePart part : step_parts(best_.storage)) {
      vary(part, [&](const EngineOptions& options) {
        const BenchRow row = timed_.measure(options, sampling_);
        results_.add(row);
        if (row.mlups < 1.005 * fastest.mlups) return false;
        fastest = row;
        return true;
      });
    }
    double monitor = has_time() ? monitor_seconds(best_) : 0;
    for (const ShapePart part : {ShapePart::first_reduction, ShapePart::second_reduction}) {
      vary(part, [&](const EngineOptions& options) {
        const double seconds = monitor_seconds(options);
        if (seconds > 0.95 * monitor) return false;
        monitor = seconds;
        return true;
      });
    }
    if (untried_ > 0) {
      results_.note(
          fmt::format("The time ran out with {} shapes untried: see --minutes.", untried_));
    }
    TuningEntry entry = entry_for(testbed_.choice.device, fastest.kernel, best_.shape);
    entry.measured = fmt::format("{:.0f} MLUPS on {} x {} x {} cells", fastest.mlups,
                                 fastest.cells[0], fastest.cells[1], fastest.cells[2]);
    return entry;
  }

 private:
  /// Odd sides that are longer than most tiles, so that whole and partial ones are both run.
  static io::Case small_case(const BenchRequest& request, const Variant& variant) {
    const bool is_flat = variant.dimensions() == 2;
    return cavity_case(request, variant,
                       is_flat ? comm::Index3{531, 67, 1} : comm::Index3{141, 19, 35});
  }

  bool has_time() const { return clock_.seconds() + 1.5 * longest_try_ < deadline_; }

  std::vector<std::byte> bits_with(const EngineOptions& options) const {
    const std::unique_ptr<Simulation> simulation = checked_.start(options);
    simulation->advance(7);
    return state_bits(*simulation);
  }

  double monitor_seconds(const EngineOptions& options) const {
    const std::unique_ptr<Simulation> simulation = timed_.start(options);
    std::vector<double> samples(7);
    for (double& sample : samples) sample = time_monitor(*simulation, testbed_.world);
    return median(samples);
  }

  void vary(ShapePart part, const std::function<bool(const EngineOptions&)>& is_better) {
    const Device& device = testbed_.choice.device;
    EngineOptions options = best_;
    for (const codegen::KernelShape& shape :
         shapes_varying(options.shape, part, device.is_gpu, timed_.problem().physics.dimensions)) {
      options.shape = shape;
      if (shape_objection(timed_.problem(), device, options)) continue;
      if (!has_time()) {
        ++untried_;
        continue;
      }
      const double start = clock_.seconds();
      try_or_note(results_, shape_text(shape, std::string(name_of(options.storage))), [&] {
        if (bits_with(options) != expected_bits_) {
          throw SharedFailure(
              "it gives other bits than the first shape, which points to a fault in the device's "
              "compiler. Check your cases with lbm-solve --verify.");
        }
        if (is_better(options)) best_ = options;
      });
      longest_try_ = std::max(longest_try_, clock_.seconds() - start);
    }
  }

  Sampling sampling_;
  const Testbed& testbed_;
  const Stopwatch& clock_;
  double deadline_;
  BenchResults& results_;
  Trial timed_;
  Trial checked_;
  EngineOptions best_;
  std::vector<std::byte> expected_bits_;
  double longest_try_ = 0;
  int untried_ = 0;
};

}  // namespace

void run_tune(const BenchRequest& request, const Testbed& testbed, const Stopwatch& clock,
              BenchResults& results) {
  const std::optional<std::filesystem::path> file = user_tuning_file();
  if (!file) throw InputError("There is no home folder to save to. Set LBM_TUNING_FILE to a file.");
  // A file that cannot be kept is refused before the search, not after it.
  save_tuning(*file, {});

  const std::vector<Variant> variants =
      variants_of(request, saturating_size(testbed.choice.device));
  const double end = 0.95 * 60 * request.tuning_minutes;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const double now = clock.seconds();
    if (i > 0 && now + now / i > end) {
      results.note(fmt::format("Skipped {}: the time ran out, see --minutes.", variants[i].name()));
      continue;
    }
    const double deadline = now + (end - now) / static_cast<double>(variants.size() - i);
    std::optional<TuningEntry> entry;
    try_or_note(results, variants[i].name(), [&] {
      entry = ShapeSearch(request, variants[i], testbed, clock, deadline, results).run();
    });
    if (!entry) continue;
    save_tuning(*file, {*entry});
    results.note(fmt::format("Saved in {}: {}, reduction groups {} and {}.", file->string(),
                             shape_text(entry->shape, entry->kernel.storage),
                             entry->shape.reduction_groups[0], entry->shape.reduction_groups[1]));
  }
}

}  // namespace lbm::solver
