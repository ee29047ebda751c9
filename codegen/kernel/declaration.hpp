#pragma once

#include <array>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <utility>
#include <vector>

// One list of members gives both the OpenCL C of a struct or a signature, and the bytes that the
// host sends for it.
namespace lbm::codegen {

struct Member {
  Member(std::string type, std::string name, int copies = 0)
      : type(std::move(type)), name(std::move(name)), copies(copies) {}

  std::string type;  ///< A pointer, a built-in number, or a vector of 2 or 4.
  std::string name;
  int copies;  ///< If not 0, that many members, whose names end in 0, 1, ...
};

using Members = std::vector<Member>;

inline Members operator+(Members first, const Members& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

std::string parameter_text(const Members& members);
std::string argument_text(const Members& members);
std::string struct_text(std::string_view name, const Members& members);

/// A number or a short vector, which takes the type of the member that it is given to.
class HostValue {
 public:
  template <std::integral Number>
  HostValue(Number number)
      : whole_{static_cast<std::int64_t>(number)}, real_{static_cast<double>(number)} {}

  HostValue(double number) : real_{number} {}

  template <typename Number, std::size_t Size>
  HostValue(const std::array<Number, Size>& numbers) {
    static_assert(Size <= 4);
    for (std::size_t lane = 0; lane < Size; ++lane) {
      if constexpr (std::integral<Number>) whole_[lane] = numbers[lane];
      real_[lane] = static_cast<double>(numbers[lane]);
    }
  }

  std::int64_t whole(int lane) const { return whole_[lane]; }
  double real(int lane) const { return real_[lane]; }

 private:
  std::array<std::int64_t, 4> whole_{};
  std::array<double, 4> real_{};
};

/// A type that is no pointer, as a device holds it. Its size is also its alignment.
class ValueType {
 public:
  explicit ValueType(std::string_view name);

  static constexpr std::size_t largest_size = 32;
  std::size_t size() const { return lane_bytes_ * lanes_; }
  void encode(const HostValue& value, std::byte* bytes) const;

 private:
  std::size_t lane_bytes_ = 4;
  int lanes_ = 1;
  bool is_real_ = false;
};

/// An array of a struct, as a device holds it.
class Table {
 public:
  Table() = default;
  explicit Table(const Members& members);

  /// Names every member, in their order. Throws std::logic_error otherwise.
  void add(std::initializer_list<std::pair<std::string_view, HostValue>> row);

  /// Where the last `count` rows begin. If the same rows were shared before, those serve instead.
  std::size_t share_last(std::size_t count);

  std::span<const std::byte> bytes() const { return bytes_; }

 private:
  struct Column {
    std::string name;
    ValueType type;
    std::size_t offset;
  };

  std::vector<Column> columns_;
  std::size_t row_bytes_ = 0;
  std::vector<std::byte> bytes_;
  std::unordered_map<std::string, std::size_t> shared_;
};

}  // namespace lbm::codegen
