#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <vector>

namespace lbm::io {

/// Union-find over the numbers from 0. A set's root is its least member.
class DisjointSets {
 public:
  explicit DisjointSets(std::size_t count = 0) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  std::uint32_t size() const { return parents_.size(); }

  /// Adds a set of one, and returns its member.
  std::uint32_t add() { return parents_.emplace_back(size()); }

  std::uint32_t root(std::uint32_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  void join(std::uint32_t a, std::uint32_t b) {
    a = root(a);
    b = root(b);
    parents_[std::max(a, b)] = std::min(a, b);
  }

  /// Each member's set, numbered from 0 in the order of their roots.
  std::vector<std::uint32_t> numbered() const {
    std::vector<std::uint32_t> numbers(parents_.size());
    std::uint32_t count = 0;
    for (std::uint32_t member = 0; member < size(); ++member) {
      numbers[member] = parents_[member] == member ? count++ : numbers[parents_[member]];
    }
    return numbers;
  }

 private:
  std::vector<std::uint32_t> parents_;
};

}  // namespace lbm::io
