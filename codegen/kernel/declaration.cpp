#include "codegen/kernel/declaration.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace lbm::codegen {
namespace {

std::vector<std::string> listed(const Members& members, bool with_types) {
  std::vector<std::string> words;
  for (const Member& member : members) {
    const std::string stem = with_types ? member.type + " " + member.name : member.name;
    if (member.copies == 0) words.push_back(stem);
    for (int copy = 0; copy < member.copies; ++copy) words.push_back(stem + std::to_string(copy));
  }
  return words;
}

template <typename Stored, typename Number>
void put(Number number, std::byte* bytes) {
  const auto stored = static_cast<Stored>(number);
  std::memcpy(bytes, &stored, sizeof stored);
}

std::size_t aligned(std::size_t offset, std::size_t size) {
  return (offset + size - 1) / size * size;
}

}  // namespace

std::string parameter_text(const Members& members) {
  return fmt::format("{}", fmt::join(listed(members, true), ", "));
}

std::string argument_text(const Members& members) {
  return fmt::format("{}", fmt::join(listed(members, false), ", "));
}

std::string struct_text(std::string_view name, const Members& members) {
  return fmt::format("typedef struct {{\n  {};\n}} {};\n",
                     fmt::join(listed(members, true), ";\n  "), name);
}

ValueType::ValueType(std::string_view name) {
  if (name.ends_with('2') || name.ends_with('4')) {
    lanes_ = name.back() - '0';
    name.remove_suffix(1);
  }
  is_real_ = name == "float" || name == "double";
  if (name == "ushort") {
    lane_bytes_ = 2;
  } else if (name == "long" || name == "double") {
    lane_bytes_ = 8;
  } else if (name != "int" && name != "uint" && name != "float") {
    throw std::logic_error(fmt::format("no value has the type {}", name));
  }
}

void ValueType::encode(const HostValue& value, std::byte* bytes) const {
  for (int lane = 0; lane < lanes_; ++lane, bytes += lane_bytes_) {
    if (is_real_) {
      (lane_bytes_ == 8 ? put<double, double> : put<float, double>)(value.real(lane), bytes);
    } else if (lane_bytes_ == 8) {
      put<std::int64_t>(value.whole(lane), bytes);
    } else if (lane_bytes_ == 4) {
      put<std::uint32_t>(value.whole(lane), bytes);
    } else {
      put<std::uint16_t>(value.whole(lane), bytes);
    }
  }
}

Table::Table(const Members& members) {
  std::size_t widest = 1;
  for (const Member& member : members) {
    const ValueType type(member.type);
    columns_.push_back({member.name, type, aligned(row_bytes_, type.size())});
    row_bytes_ = columns_.back().offset + type.size();
    widest = std::max(widest, type.size());
  }
  row_bytes_ = aligned(row_bytes_, widest);
}

void Table::add(std::initializer_list<std::pair<std::string_view, HostValue>> row) {
  const auto fits = [](const auto& given, const Column& column) {
    return given.first == column.name;
  };
  if (!std::equal(row.begin(), row.end(), columns_.begin(), columns_.end(), fits)) {
    throw std::logic_error("a row does not name the members of its struct");
  }
  const std::size_t start = bytes_.size();
  bytes_.resize(start + row_bytes_);
  auto column = columns_.begin();
  for (const auto& [name, value] : row) {
    column->type.encode(value, &bytes_[start + column->offset]);
    ++column;
  }
}

std::size_t Table::share_last(std::size_t count) {
  const std::size_t start = bytes_.size() - count * row_bytes_;
  const auto [known, is_new] = shared_.try_emplace(
      std::string(reinterpret_cast<const char*>(bytes_.data()) + start, count * row_bytes_), start);
  if (!is_new) bytes_.resize(start);
  return known->second / row_bytes_;
}

}  // namespace lbm::codegen
