#include "solver/boundary/solid_cells.hpp"

namespace lbm::solver {

SolidCells::SolidCells(const comm::Box& box)
    : box_(box),
      row_words_((box.extent()[0] + 63) / 64),
      words_(row_words_ * box.extent()[1] * box.extent()[2]) {}

void SolidCells::add(const comm::Box& part, std::span<const std::uint8_t> bytes) {
  if (bytes.empty()) return;
  comm::Box rows = part;
  rows.high[0] = rows.low[0] + 1;
  const std::int64_t end = part.high[0] - box_.low[0];
  auto byte = bytes.begin();
  comm::for_each_cell(rows, [&](const comm::Index3& first) {
    for (std::int64_t x = first[0] - box_.low[0]; x < end;) {
      std::atomic<std::uint64_t>& marked = words_[row_of(first) + (x >> 6)];
      std::uint64_t bits = 0;
      for (const std::int64_t stop = std::min(end, (x | 63) + 1); x < stop; ++x)
        bits |= static_cast<std::uint64_t>(*byte++ != 0) << (x & 63);
      marked.fetch_or(bits, std::memory_order_relaxed);
    }
  });
}

std::vector<std::uint8_t> SolidCells::fluid_bytes(const comm::Box& part) const {
  std::vector<std::uint8_t> bytes(part.volume());
  comm::for_each_piece(part, part.extent()[0], [&](const comm::Box& row) {
    const std::int64_t start = part.index_of(row.low) - row.low[0];
    for_each_fluid(row.low, row.high[0], [&](std::int64_t x) { bytes[start + x] = 1; });
  });
  return bytes;
}

}  // namespace lbm::solver
