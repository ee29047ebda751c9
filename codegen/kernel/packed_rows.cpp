#include "codegen/kernel/packed_rows.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <iterator>

namespace lbm::codegen {

PackedRows::PackedRows(std::int64_t addresses, int granule)
    : granule_bits_(std::countr_zero(static_cast<unsigned>(granule))),
      words_((addresses >> granule_bits_) / word_granules + 1) {}

void PackedRows::hold(std::int64_t address) {
  const std::int64_t granule = address >> granule_bits_;
  const std::atomic_ref held(words_[granule / word_granules].held);
  const std::uint32_t bit = 1U << granule % word_granules;
  if ((held.load(std::memory_order_relaxed) & bit) == 0)
    held.fetch_or(bit, std::memory_order_relaxed);
}

void PackedRows::number() {
  granules_ = 1;
  for (Word& word : words_) {
    word.before = static_cast<std::uint32_t>(granules_);
    granules_ += std::popcount(word.held);
  }
}

bool PackedRows::holds(std::int64_t address) const {
  const std::int64_t granule = address >> granule_bits_;
  return (words_[granule / word_granules].held >> granule % word_granules & 1U) != 0;
}

std::int64_t PackedRows::index_at(std::int64_t address) const {
  return holds(address) ? next_index(address) : 0;
}

std::int64_t PackedRows::next_index(std::int64_t address) const {
  const std::int64_t granule = address >> granule_bits_;
  const Word& word = words_[granule / word_granules];
  const std::int64_t before =
      std::int64_t{word.before} + std::popcount(word.held & ((1U << granule % word_granules) - 1));
  return (before << granule_bits_) + (holds(address) ? address - (granule << granule_bits_) : 0);
}

std::int64_t PackedRows::address_at(std::int64_t index) const {
  const std::int64_t rank = index >> granule_bits_;
  const auto word = std::prev(std::ranges::upper_bound(words_, rank, {}, &Word::before));
  std::uint32_t held = word->held;
  for (std::int64_t passed = word->before; passed < rank; ++passed) held &= held - 1;
  const std::int64_t granule = (word - words_.begin()) * word_granules + std::countr_zero(held);
  return (granule << granule_bits_) + index - (rank << granule_bits_);
}

std::vector<std::uint32_t> PackedRows::granule_addresses() const {
  std::vector<std::uint32_t> addresses{0};
  addresses.reserve(granules_);
  std::uint32_t first = 0;
  for (const Word& word : words_) {
    for (std::uint32_t held = word.held; held != 0; held &= held - 1)
      addresses.push_back(first + std::countr_zero(held));
    first += word_granules;
  }
  return addresses;
}

}  // namespace lbm::codegen
