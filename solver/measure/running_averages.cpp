#include "solver/measure/running_averages.hpp"

#include <cmath>

#include "solver/grid/spec.hpp"
#include "solver/measure/readings.hpp"

namespace lbm::solver {

RunningAverages::RunningAverages(Compute& compute, const Block& block)
    : compute_(compute),
      block_(block),
      sums_(DeviceArray::plain(
          "average_sums", compute.spec().domain_cells,
          compute.spec().has_double ? io::NumberType::float64 : io::NumberType::float32,
          average_count(compute.spec()), block.box)) {
  const std::int64_t cell_bytes = sums_.spec.components() * io::size_of(sums_.spec.type);
  const std::int64_t most_cells =
      std::min<std::int64_t>(compute.device().largest_buffer_bytes / cell_bytes, 1 << 28);
  comm::for_each_piece(block.box, most_cells, [&](const comm::Box& piece) {
    sums_.add_packed(compute.allocate(piece.volume() * cell_bytes), 0, piece);
  });
}

void RunningAverages::sample() {
  for (const DevicePatch& patch : sums_.patches.front()) {
    compute_.run(compute_.kernel("add_to_averages", block_.state(), block_.flags, block_.sources,
                                 uint_of(patch.box.volume()), block_.local(patch.box.low),
                                 int4_of(patch.box.extent()), patch.buffer),
                 patch.box.volume());
  }
  if (samples_++ == 0) steps_[0] = block_.step;
  steps_[1] = block_.step;
}

std::vector<double> RunningAverages::read(const comm::Box& box) const {
  const int count = sums_.spec.components();
  std::vector<double> means(box.volume() * count);
  if (samples_ == 0) return means;
  const io::Array sums = sums_.for_snapshot(compute_);
  for (int k = 0; k < count; ++k) {
    const std::vector<double> component = read_numbers(sums, k, box);
    for (std::size_t cell = 0; cell < component.size(); ++cell) {
      means[cell * count + k] = component[cell] / static_cast<double>(samples_);
    }
  }
  for (auto cell = means.begin(); cell != means.end(); cell += count) {
    auto stress = cell + compute_.spec().value_count();
    for (int a = 0; a < 3; ++a) {
      for (int b = a; b < 3; ++b)
        *stress++ -= cell[CellValue::velocity + a] * cell[CellValue::velocity + b];
    }
  }
  return means;
}

void RunningAverages::save(io::Snapshot& snapshot) const {
  if (samples_ == 0) return;
  snapshot.arrays.push_back(sums_.for_snapshot(compute_));
  snapshot.numbers["average_samples"] = {static_cast<double>(samples_)};
  snapshot.numbers["average_steps"].assign(steps_.begin(), steps_.end());
}

void RunningAverages::restore(const io::Snapshot& snapshot) {
  if (!sums_.restore(compute_, snapshot)) return;
  samples_ = static_cast<std::int64_t>(snapshot.numbers.at("average_samples").at(0));
  if (const auto steps = snapshot.numbers.find("average_steps"); steps != snapshot.numbers.end()) {
    steps_ = {std::llround(steps->second.at(0)), std::llround(steps->second.at(1))};
  }
}

}  // namespace lbm::solver
