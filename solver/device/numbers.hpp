#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "codegen/method.hpp"
#include "io/checkpoint/arrays.hpp"

// Between the host's doubles and the numbers that devices and checkpoints hold.
namespace lbm::solver {

using Bytes = std::vector<std::byte>;

/// The type that kernels compute with.
constexpr io::NumberType real_type(codegen::Precision precision) {
  return precision == codegen::Precision::f64 ? io::NumberType::float64 : io::NumberType::float32;
}

/// `type` is float64 or float32.
Bytes to_bytes(std::span<const double> numbers, io::NumberType type);

std::vector<double> to_numbers(std::span<const std::byte> bytes, io::NumberType type);

/// One component of a checkpoint's array over a box, as stored: before its scale and offset.
std::vector<double> read_numbers(const io::Array& array, int component, const comm::Box& box);

}  // namespace lbm::solver
