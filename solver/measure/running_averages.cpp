#include "solver/measure/running_averages.hpp"

#include <cmath>

namespace lbm::solver {

RunningAverages::RunningAverages(const Block& block, const comm::SampleGrid& grid)
    : block_(block),
      grid_(block.spec().level ? comm::SampleGrid{{{}, block.spec().domain_cells}} : grid),
      sums_(DeviceArray::plain("average_sums", grid_.points().extent(), block.widest(),
                               block.fields.average_sums.components, grid_.points_in(block.box))) {
  if (block.spec().level) {
    sums_.spec.is_of_cells = true;
    held_sums_ = block.context.allocate(block.fields.average_sums.bytes());
    sums_.patches.front() = {{held_sums_, 0, block.box}};
    return;
  }
  const std::int64_t point_bytes = block.fields.average_sums.bytes_per_cell();
  const std::int64_t most_points =
      std::min<std::int64_t>(block.context.device().largest_buffer_bytes / point_bytes, 1 << 28);
  comm::for_each_piece(sums_.owned, most_points, [&](const comm::Box& piece) {
    sums_.add_packed(block.context.allocate(piece.volume() * point_bytes), 0, piece);
  });
}

void RunningAverages::sample() {
  for (const DevicePatch& patch : sums_.patches.front()) {
    const std::int64_t count = block_.spec().level ? block_.spec().layout.size : patch.box.volume();
    block_
        .kernel("add_to_averages",
                block_.samples(grid_, patch.box,
                               {{"sums", patch.buffer}, {"lift", block_.pressure_lift}}))
        .set("count", count)
        .run(count);
  }
  if (samples_++ == 0) steps_[0] = block_.step;
  steps_[1] = block_.step;
}

QuantityBytes RunningAverages::read(QuantityOutput& output, std::span<const Quantity> quantities,
                                    const comm::Box& points) const {
  return output.fill(quantities, points.volume(), /*lift=*/0, [&](const Arguments& columns) {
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

const cl::Buffer& RunningAverages::move_sums(int component, const comm::Box& cells,
                                             bool is_saving) const {
  const cl::Buffer& staging = block_.context.staging(cells.volume() * io::size_of(sums_.spec.type));
  block_
      .kernel("move_sums", {{"count", cells.volume()},
                            {"low", block_.local(cells.low)},
                            {"extent", cells.extent()},
                            {"component", component},
                            {"sums", held_sums_},
                            {"values", staging},
                            {"is_saving", is_saving}})
      .run(cells.volume());
  return staging;
}

io::Array RunningAverages::held_sums() const {
  return {sums_.spec, block_.box,
          [this](int component, const comm::Box& cells, std::span<std::byte> bytes) {
            block_.context.read(move_sums(component, cells, true), bytes);
          }};
}

bool RunningAverages::restore_held_sums(const io::Snapshot& snapshot) const {
  const io::Array* saved = snapshot.find(sums_.spec.name);
  for (int component = 0; saved != nullptr && component < sums_.spec.components(); ++component) {
    comm::for_each_piece(block_.box, 4 * cells_per_transfer, [&](const comm::Box& piece) {
      const Bytes bytes = to_bytes(read_numbers(*saved, component, piece), sums_.spec.type);
      block_.context.write(block_.context.staging(std::ssize(bytes)), bytes);
      move_sums(component, piece, false);
    });
  }
  // A level that holds no fluid saves no sums, and still counts the samples.
  return snapshot.numbers.contains("average_samples");
}

void RunningAverages::save(io::Snapshot& snapshot) const {
  if (samples_ == 0) return;
  snapshot.arrays.push_back(block_.spec().level ? held_sums() : sums_.for_snapshot(block_.context));
  snapshot.numbers["average_samples"] = {static_cast<double>(samples_)};
  snapshot.numbers["average_steps"].assign(steps_.begin(), steps_.end());
}

void RunningAverages::restore(const io::Snapshot& snapshot) {
  if (!(block_.spec().level ? restore_held_sums(snapshot)
                            : sums_.restore(block_.context, snapshot)))
    return;
  samples_ = static_cast<std::int64_t>(snapshot.numbers.at("average_samples").at(0));
  if (const auto steps = snapshot.numbers.find("average_steps"); steps != snapshot.numbers.end()) {
    steps_ = {std::llround(steps->second.at(0)), std::llround(steps->second.at(1))};
  }
}

}  // namespace lbm::solver
