#pragma once

#include <cstdint>
#include <vector>

namespace lbm::codegen {

/// Keeps some granules of a range of addresses, in their order, and leaves out the others. Those
/// all share the granule at index 0, which holds zeros.
class PackedRows {
 public:
  /// For 32 granules, as access.cl reads it.
  struct Word {
    std::uint32_t held = 0;    ///< A bit for each.
    std::uint32_t before = 0;  ///< The granules that come earlier in memory.
  };
  static constexpr int word_granules = 32;

  /// `granule` is a power of two. Nothing is held yet.
  PackedRows(std::int64_t addresses, int granule);

  /// Threads may call this side by side. `number` comes after the last call.
  void hold(std::int64_t address);
  void number();

  bool holds(std::int64_t address) const;
  std::int64_t index_at(std::int64_t address) const;

  /// Of the first cell that is held from this address on.
  std::int64_t next_index(std::int64_t address) const;

  std::int64_t address_at(std::int64_t index) const;

  /// For each granule in memory, its number among the addresses.
  std::vector<std::uint32_t> granule_addresses() const;

  std::int64_t cells() const { return granules_ << granule_bits_; }
  const std::vector<Word>& words() const { return words_; }

 private:
  int granule_bits_;
  std::int64_t granules_ = 1;
  std::vector<Word> words_;
};

}  // namespace lbm::codegen
