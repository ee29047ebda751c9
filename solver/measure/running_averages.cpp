#include "solver/measure/running_averages.hpp"

#include <cmath>

namespace lbm::solver {

RunningAverages::RunningAverages(const Block& block, const comm::SampleGrid& grid)
    : block_(block),
      grid_(grid),
      sums_(DeviceArray::plain(
          "average_sums", grid.points().extent(),
          block.spec().has_double ? io::NumberType::float64 : io::NumberType::float32,
          block.fields.average_sums.components, grid.points_in(block.box))) {
  const std::int64_t point_bytes = block.fields.average_sums.bytes_per_cell();
  const std::int64_t most_points =
      std::min<std::int64_t>(block.context.device().largest_buffer_bytes / point_bytes, 1 << 28);
  comm::for_each_piece(sums_.owned, most_points, [&](const comm::Box& piece) {
    sums_.add_packed(block.context.allocate(piece.volume() * point_bytes), 0, piece);
  });
}

void RunningAverages::sample() {
  for (const DevicePatch& patch : sums_.patches.front()) {
    block_.kernel("add_to_averages", block_.samples(grid_, patch.box, {{"sums", patch.buffer}}))
        .run(patch.box.volume());
  }
  if (samples_++ == 0) steps_[0] = block_.step;
  steps_[1] = block_.step;
}

QuantityBytes RunningAverages::read(QuantityOutput& output, std::span<const Quantity> quantities,
                                    const comm::Box& points) const {
  return output.fill(quantities, points.volume(), [&](const Arguments& columns) {
    for (const DevicePatch& patch : sums_.patches.front()) {
      const comm::Box part = comm::intersection(points, patch.box);
      if (part.empty()) continue;
      Arguments arguments = block_.samples(grid_, part, columns);
      arguments.insert(arguments.end(), {{"sums", patch.buffer},
                                         {"times_summed", samples_},
                                         {"summed_low", patch.box.relative_to(part.low).low},
                                         {"summed_extent", patch.box.extent()},
                                         {"output_low", points.relative_to(part.low).low},
                                         {"output_extent", points.extent()}});
      block_.kernel("derive_averages", arguments).run(part.volume());
    }
  });
}

void RunningAverages::save(io::Snapshot& snapshot) const {
  if (samples_ == 0) return;
  snapshot.arrays.push_back(sums_.for_snapshot(block_.context));
  snapshot.numbers["average_samples"] = {static_cast<double>(samples_)};
  snapshot.numbers["average_steps"].assign(steps_.begin(), steps_.end());
}

void RunningAverages::restore(const io::Snapshot& snapshot) {
  if (!sums_.restore(block_.context, snapshot)) return;
  samples_ = static_cast<std::int64_t>(snapshot.numbers.at("average_samples").at(0));
  if (const auto steps = snapshot.numbers.find("average_steps"); steps != snapshot.numbers.end()) {
    steps_ = {std::llround(steps->second.at(0)), std::llround(steps->second.at(1))};
  }
}

}  // namespace lbm::solver
