#include "codegen/expression/zero_inputs.hpp"

#include <algorithm>
#include <optional>

namespace lbm::codegen {
namespace {

constexpr int zero_place = 0;

/// Reduces an instruction that has a zero among its operands. Returns the place of an earlier one
/// if it comes to no more than that.
std::optional<int> reduce_by_zeros(Instruction& instruction) {
  using enum Instruction::Kind;
  std::vector<int>& operands = instruction.operands;
  const auto is_zero = [&](int i) { return operands[i] == zero_place; };
  switch (instruction.kind) {
    case negate:
    case multiply:
      if (std::ranges::count(operands, zero_place) > 0) return zero_place;
      break;
    case add:
    case subtract:
      if (is_zero(1)) return operands[0];
      if (is_zero(0) && instruction.kind == add) return operands[1];
      if (is_zero(0)) instruction = {negate, {operands[1]}, instruction.name};
      break;
    case fma:
      if (is_zero(0) || is_zero(1)) return operands[2];
      if (is_zero(2)) instruction = {multiply, {operands[0], operands[1]}, instruction.name};
      break;
    default:
      break;
  }
  return std::nullopt;
}

}  // namespace

Instructions with_zero_inputs(const Instructions& code,
                              const std::function<bool(const std::string&)>& is_zero) {
  Instructions lean{.list = {{.kind = Instruction::Kind::number, .is_constant = true}},
                    .results = code.results};
  std::vector<int> places;
  for (Instruction instruction : code.list) {
    for (int& operand : instruction.operands) operand = places[operand];
    const bool is_input = instruction.kind == Instruction::Kind::input;
    const std::optional<int> same =
        is_input && is_zero(instruction.name) ? zero_place : reduce_by_zeros(instruction);
    places.push_back(same.value_or(static_cast<int>(lean.list.size())));
    if (same) {
      if (*same != zero_place && lean.list[*same].name.empty())
        lean.list[*same].name = instruction.name;
      continue;
    }
    instruction.is_constant =
        !is_input && std::ranges::all_of(instruction.operands, [&](int operand) {
          return lean.list[operand].is_constant;
        });
    lean.list.push_back(instruction);
  }
  for (Result& result : lean.results) result.value = places[result.value];
  return lean;
}

}  // namespace lbm::codegen
